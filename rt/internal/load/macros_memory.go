package load

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/format/atomicwrite"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
)

// The most answers that are kept for one compiler. Past either limit the older ones are dropped.
const (
	maxRemembered = 1 << 16
	maxSaved      = 1 << 10
)

// memory holds the answers of one compiler: a device and its driver, under some flags and
// environment variables.
type memory struct {
	// path is the file that keeps answers for later processes, or "" if the cache is off.
	path string

	mu      sync.Mutex
	answers map[reading.Question]string
	// saved lists what the file holds, oldest first.
	saved []savedAnswer
}

type savedAnswer struct {
	reading.Question
	Answer string `json:"answer"`
}

// savedAnswers is the content of a file. It is only a cache, so one that is damaged, or that
// another release wrote in another form, is passed over.
type savedAnswers struct {
	Checksum string          `json:"checksum"`
	Answers  json.RawMessage `json:"answers"`
}

// memories holds each compiler's memory, by its key and path.
var memories = struct {
	sync.Mutex
	byName map[string]*memory
}{byName: map[string]*memory{}}

func (c *compiler) memory() *memory {
	device := &c.program.device
	key := binfile.Hash(
		[]string{device.Target.Platform, device.Target.Device, c.flags},
		device.Extensions,
		device.Target.Versions(),
		driverEnvironment(device.Quirks.BuildVariablePrefix),
	)
	path := ""
	if folder := answersFolder(); folder != "" {
		path = filepath.Join(folder, key+".json")
	}
	memories.Lock()
	defer memories.Unlock()
	m := memories.byName[key+path]
	if m == nil {
		m = &memory{path: path, answers: map[reading.Question]string{}, saved: readAnswers(path)}
		for _, saved := range m.saved {
			m.answers[saved.Question] = saved.Answer
		}
		memories.byName[key+path] = m
	}
	return m
}

// answersFolder returns where answers are saved, or "" if they are not.
func answersFolder() string {
	folder := os.Getenv("CLBINDGEN_CACHE")
	if folder == "" {
		if user, err := os.UserCacheDir(); err == nil {
			folder = filepath.Join(user, "clbindgen")
		}
	}
	if folder == "" || strings.EqualFold(folder, "off") {
		return ""
	}
	return filepath.Join(folder, "macros")
}

// driverEnvironment lists, as NAME=VALUE, the environment variables that may change a compiler's
// macros. Those of a driver start with prefix, unless that is empty.
func driverEnvironment(prefix string) []string {
	known := quirk.DriverVariables()
	pairs := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(known, name) && (prefix == "" || !strings.HasPrefix(name, prefix))
	})
	slices.Sort(pairs)
	return pairs
}

// hasMacrosInEnvironment reports whether some driver's variable holds a -D option. An assumption
// is then likely to be wrong, and asking first saves a failed build.
func hasMacrosInEnvironment() bool {
	return slices.ContainsFunc(driverEnvironment(""), func(pair string) bool {
		return strings.Contains(pair, "=-D") || strings.Contains(pair, " -D")
	})
}

func readAnswers(path string) (answers []savedAnswer) {
	var file savedAnswers
	data, err := os.ReadFile(path)
	if cmp.Or(err, json.Unmarshal(data, &file)) != nil || file.Checksum != binfile.Digest(string(file.Answers)) {
		return nil
	}
	if json.Unmarshal(file.Answers, &answers) != nil {
		return nil
	}
	return answers
}

func (m *memory) recall(q reading.Question) (answer string, isKnown bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer, isKnown = m.answers[q]
	return answer, isKnown
}

// remember keeps answers. The file gets only those that could not have been assumed.
func (m *memory) remember(questions []reading.Question, answers []string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.answers) > maxRemembered {
		clear(m.answers)
	}
	before := len(m.saved)
	for i, q := range questions {
		m.answers[q] = answers[i]
		if m.path != "" && (q.Expected == "" || answers[i] != q.Expected) {
			m.saved = append(m.saved, savedAnswer{q, answers[i]})
		}
	}
	if len(m.saved) == before {
		return nil
	}
	m.saved = m.saved[max(len(m.saved)-maxSaved, 0):]
	return m.save()
}

func (m *memory) save() error {
	answers, err := json.Marshal(m.saved)
	if err != nil {
		return err
	}
	data, err := json.Marshal(savedAnswers{binfile.Digest(string(answers)), answers})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
		return err
	}
	return atomicwrite.Apply([]atomicwrite.Change{{Path: m.path, After: data}})
}
