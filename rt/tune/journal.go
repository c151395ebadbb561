package tune

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/filelock"
	"github.com/clbindgen/clbindgen/internal/format/folderlock"
	"github.com/clbindgen/clbindgen/rt/tune/internal/search"
)

// journal keeps the trials of a search on disk, so that it can be resumed. Its first line
// identifies the search, and each later one is a record. A nil journal keeps nothing.
type journal struct {
	file *os.File // locked, so that no search which runs beside this one takes it
	// ended holds the outcomes that earlier processes recorded, in order, and unended counts
	// how often they began each step and never ended it.
	ended   []record
	unended map[step]int
}

// stage is a part of a trial.
type stage string

const (
	building stage = "build"
	running  stage = "run"
)

// step is one stage of the trial at one point.
type step struct {
	point string
	stage stage
}

func stepOf(p search.Point, s stage) step { return step{fmt.Sprint(p), s} }

// record tells that a stage of a trial has begun or has ended, or else the trial's outcome.
type record struct {
	Point  search.Point      `json:"point"`
	Began  stage             `json:"began,omitempty"`
	Ended  stage             `json:"ended,omitempty"`
	Groups map[string][3]int `json:"groups,omitempty"`
	Time   time.Duration     `json:"time,omitempty"`
	Err    string            `json:"error,omitempty"`
	// Work identifies the launches of a trial that passed.
	Work string `json:"work,omitempty"`
}

const journalExtension = ".partial"

// openJournal goes on with a file whose path starts with stem, if that is of the same search,
// or else starts it.
func openJournal(stem, search string) (_ *journal, err error) {
	j := &journal{unended: map[step]int{}}
	if j.file, err = claimJournal(stem); err != nil {
		return nil, err
	}
	if err := j.start("clbindgen tuning in progress, version 2, " + search + "\n"); err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

// claimJournal opens a journal that no other search is using: one that was left behind, or else
// a new one. Two devices of the same model may be tuned at once, and have the same stem.
func claimJournal(stem string) (*os.File, error) {
	folder := filepath.Dir(stem)
	unlock, _ := folderlock.Lock(folder)
	defer unlock()
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), filepath.Base(stem)+".") && filepath.Ext(e.Name()) == journalExtension {
			if f, err := filelock.Open(filepath.Join(folder, e.Name())); !errors.Is(err, filelock.ErrInUse) {
				return f, err
			}
		}
	}
	for n := 1; ; n++ {
		if f, err := filelock.Open(fmt.Sprint(stem, ".", n, journalExtension)); !errors.Is(err, filelock.ErrInUse) {
			return f, err
		}
	}
}

// start reads the records if the file has that header, and leaves it ready for the next.
func (j *journal) start(header string) error {
	text, err := os.ReadFile(j.file.Name())
	if err != nil {
		return err
	}
	kept := 0
	if records, ok := bytes.CutPrefix(text, []byte(header)); ok {
		kept = len(header) + j.read(records)
	}
	if err := j.file.Truncate(int64(kept)); err != nil {
		return err
	}
	if _, err = j.file.Seek(0, io.SeekEnd); err == nil && kept == 0 {
		_, err = j.file.WriteString(header)
	}
	return err
}

// read returns how many bytes are whole records. A crash may have cut the last one short.
func (j *journal) read(text []byte) (length int) {
	for line := range bytes.Lines(text) {
		var r record
		if !bytes.HasSuffix(line, []byte("\n")) || json.Unmarshal(line, &r) != nil {
			break
		}
		length += len(line)
		switch {
		case r.Began != "":
			j.unended[stepOf(r.Point, r.Began)]++
		case r.Ended != "":
			delete(j.unended, stepOf(r.Point, r.Ended))
		case r.Time > 0 || r.Err != "":
			j.ended = append(j.ended, r)
		}
	}
	return length
}

// crashes counts the earlier processes that ended during one stage of the trial of a point.
func (j *journal) crashes(p search.Point, s stage) int {
	if j == nil {
		return 0
	}
	return j.unended[stepOf(p, s)]
}

func (j *journal) outcomes() []record {
	if j == nil {
		return nil
	}
	return j.ended
}

// write is safe for concurrent use, since each record is one write to the file.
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
	unlock, _ := folderlock.Lock(filepath.Dir(path)) // No search may claim the file once it is closed.
	defer unlock()
	err := j.close()
	if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
		return errors.Join(err, failure)
	}
	return err
}
