// Package simulator finds data races and uninitialised values in kernels with Oclgrind.
//
// Oclgrind takes its settings from the environment when a context is made, and only prints
// what it finds. So this package makes the device's shared context, with a file as its log.
// It then runs each launch at once and alone, and reads what that added to the log.
package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/event"
)

const platformName = "Oclgrind"

// ErrTooLate is from [Start] if the program has used the simulator before.
var ErrTooLate = errors.New("races and uninitialised values are not checked, since Oclgrind was opened before package rttest could set it up")

// Simulator is Oclgrind with its detectors on.
type Simulator struct {
	header *os.File // kept from being closed; see setBuildOptions

	// mu is held while a command runs, and guards the next two.
	mu     sync.Mutex
	shadow *shadow
	// userEvents holds those that a command waits for, and that may still be pending.
	userEvents []*event.Event

	// findingsMu guards the rest, and the state of each Watcher. It is not held while a command runs.
	findingsMu sync.Mutex
	log        logFile
	// launches holds those that have been queued, and whose findings may not have been read.
	launches []*launch
}

// Requested reports whether CLBINDGEN_DEVICE asks for the simulator.
func Requested() bool {
	return strings.EqualFold(strings.TrimSpace(os.Getenv("CLBINDGEN_DEVICE")), platformName)
}

// FindLibrary makes the runtime load the simulator, which does not register itself as a
// driver. It must come before the first OpenCL call.
func FindLibrary() error {
	if os.Getenv("CLBINDGEN_LIBRARY") != "" {
		return nil
	}
	launcher, err := exec.LookPath("oclgrind")
	if err == nil {
		launcher, err = filepath.EvalSymlinks(launcher)
	}
	if err != nil {
		return fmt.Errorf("install Oclgrind, or give the path of liboclgrind-rt in CLBINDGEN_LIBRARY: %w", err)
	}
	prefix := filepath.Dir(filepath.Dir(launcher))
	for _, pattern := range []string{"lib*/oclgrind/liboclgrind-rt.*", "lib*/liboclgrind-rt.*"} {
		if found, _ := fs.Glob(os.DirFS(prefix), pattern); len(found) > 0 {
			return os.Setenv("CLBINDGEN_LIBRARY", filepath.Join(prefix, found[0]))
		}
	}
	return fmt.Errorf("%s has no liboclgrind-rt; give its path in CLBINDGEN_LIBRARY", prefix)
}

// started holds the result of the first call of Start that opened the simulator.
var started struct {
	sync.Mutex
	simulator *Simulator
	err       error
}

// Start returns the simulator if open gives a queue on it, and otherwise nil. open must use
// the device's shared context, and should be the first to do so.
func Start(open func(...rt.QueueOption) (*rt.Queue, error)) (_ *Simulator, err error) {
	devices, err := rt.Devices()
	if !slices.ContainsFunc(devices, simulates) {
		return nil, err
	}
	started.Lock()
	defer started.Unlock()
	folder, err := os.MkdirTemp("", "clbindgen-oclgrind")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // Its files stay open, so some systems refuse.
	logPath := filepath.Join(folder, "log")

	restore := setVariables(map[string]string{
		"OCLGRIND_LOG":           logPath,
		"OCLGRIND_UNINITIALIZED": cmp.Or(os.Getenv("OCLGRIND_UNINITIALIZED"), "1"),
		"OCLGRIND_DATA_RACES":    "1",
		// The default would silence every test after the process's first 1,000 findings.
		"OCLGRIND_MAX_ERRORS": strconv.FormatUint(math.MaxUint32, 10),
	})
	q, err := open()
	restore()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, q.Close()) }()
	if !simulates(q.Device()) {
		return nil, nil
	}
	if started.simulator == nil && started.err == nil {
		started.simulator, started.err = newSimulator(q, logPath)
	}
	return started.simulator, started.err
}

func simulates(d *rt.Device) bool { return d.Info().Platform.Name == platformName }

// setVariables changes the environment until restore is called. Other contexts and child
// processes must not get the log, which each would write from its start.
func setVariables(values map[string]string) (restore func()) {
	before := maps.Clone(values)
	for name, value := range values {
		before[name] = os.Getenv(name)
		_ = os.Setenv(name, value) // It fails only for a malformed name.
	}
	return func() {
		for name, value := range before {
			if value == "" {
				_ = os.Unsetenv(name)
			} else {
				_ = os.Setenv(name, value)
			}
		}
	}
}

func newSimulator(q *rt.Queue, logPath string) (*Simulator, error) {
	file, err := os.OpenFile(logPath, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrTooLate
	}
	if err != nil {
		return nil, err
	}
	header, err := setBuildOptions(filepath.Dir(logPath))
	if err != nil {
		return nil, err
	}
	shadow, err := newShadow(q)
	if err != nil {
		return nil, err
	}
	return &Simulator{header: header, log: logFile{file: file}, shadow: shadow}, nil
}
