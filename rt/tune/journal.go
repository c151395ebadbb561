package tune

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/clbindgen/clbindgen/rt/tune/internal/search"
)

// journal keeps the trials of a search on disk, so that it can be resumed. Its first line
// identifies the search, and each later one is a record. A nil journal keeps nothing.
type journal struct {
	file *os.File
	// ended holds the outcomes that an earlier process recorded, in order, and starts counts
	// for each point the runs that it began and never ended.
	ended  []record
	starts map[string]int
}

// record is written when a trial starts, and again when it ends.
type record struct {
	Point   search.Point      `json:"point"`
	Started bool              `json:"started,omitempty"`
	Groups  map[string][3]int `json:"groups,omitempty"`
	Time    time.Duration     `json:"time,omitempty"`
	Err     string            `json:"error,omitempty"`
	// Work identifies the launches of a trial that passed.
	Work string `json:"work,omitempty"`
}

// hasOutcome is false for the start of a trial, and for the end of one that was interrupted.
func (r *record) hasOutcome() bool { return r.Time > 0 || r.Err != "" }

// openJournal goes on with the file at path if that is of the same search, or else starts it.
func openJournal(path, search string) (*journal, error) {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	j, header := &journal{starts: map[string]int{}}, "clbindgen tuning in progress, version 1, "+search+"\n"
	kept := 0
	if records, ok := bytes.CutPrefix(text, []byte(header)); ok {
		kept = len(header) + j.read(records)
	}
	if j.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	if err = os.Truncate(path, int64(kept)); err == nil && kept == 0 {
		_, err = j.file.WriteString(header)
	}
	if err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

// read returns how many bytes are whole records. A crash may have cut the last one short.
func (j *journal) read(text []byte) (length int) {
	for line := range bytes.Lines(text) {
		var r record
		if !bytes.HasSuffix(line, []byte("\n")) || json.Unmarshal(line, &r) != nil {
			break
		}
		length += len(line)
		if r.Started {
			j.starts[fmt.Sprint(r.Point)]++
			continue
		}
		delete(j.starts, fmt.Sprint(r.Point))
		if r.hasOutcome() {
			j.ended = append(j.ended, r)
		}
	}
	return length
}

// crashes counts the earlier processes that ended during the trial of a point.
func (j *journal) crashes(p search.Point) int {
	if j == nil {
		return 0
	}
	return j.starts[fmt.Sprint(p)]
}

func (j *journal) outcomes() []record {
	if j == nil {
		return nil
	}
	return j.ended
}

func (j *journal) write(r record) error {
	if j == nil {
		return nil
	}
	return json.NewEncoder(j.file).Encode(r)
}

func (j *journal) close() error {
	if j == nil || j.file == nil {
		return nil
	}
	defer func() { j.file = nil }()
	return j.file.Close()
}

func (j *journal) remove() error {
	if j == nil {
		return nil
	}
	path := j.file.Name()
	return errors.Join(j.close(), os.Remove(path))
}
