package tracefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/clbindgen/clbindgen/internal/format/filelock"
)

// ending follows the last event, and is overwritten by the next. So the file is whole JSON
// after every write, and needs no closing.
const ending = "\n]\n"

// Writer writes one file. Goroutines may share it.
type Writer struct {
	process int

	mu      sync.Mutex
	file    *os.File
	end     int64 // where ending starts
	lines   bytes.Buffer
	encoder *json.Encoder // into lines
	threads int           // how many have been named
	err     error         // the first failure, after which nothing is written
}

// Create starts a trace at path, in place of what is there. The file is locked for as long
// as the Writer lives. If another process has it, the error is [filelock.ErrInUse].
func Create(path string) (*Writer, error) {
	file, err := filelock.Open(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{process: os.Getpid(), file: file}
	w.encoder = json.NewEncoder(&w.lines)
	if err := w.start(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

func (w *Writer) start() error {
	info, err := w.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", w.file.Name())
	}
	if err := w.file.Truncate(0); err != nil {
		return err
	}
	header := event{Name: headerName, Phase: metadataPhase}
	header.Args.Version = version
	w.add(&header)
	w.lines.Bytes()[0] = '[' // in place of the comma
	if program, err := os.Executable(); err == nil {
		process := event{Name: processName, Phase: metadataPhase}
		process.Args.Name = filepath.Base(program)
		w.add(&process)
	}
	return w.flush()
}

// Track is where the spans of a queue go, or those of a device's builds. A viewer cannot
// show spans that overlap on one thread, so a track takes as many threads as that needs.
type Track struct {
	Name, Device string
	rows         []row
}

type row struct {
	thread int
	end    time.Duration // of its last span
}

// Write adds spans to a track. If that fails, the file keeps what it held before.
func (w *Writer) Write(t *Track, spans []Span) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	var e event
	for i := range spans {
		s := &spans[i]
		e = event{Name: s.Name, Kind: s.Kind, Phase: spanPhase, Thread: w.place(t, s),
			Start: Microseconds(s.Start), Duration: Microseconds(s.Duration)}
		e.Args.Details = s.Details
		w.add(&e)
	}
	return w.flush()
}

// Err returns the error that ended the writing, or nil.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// place returns the first thread of t that has room for s. A span without length fits anywhere.
func (w *Writer) place(t *Track, s *Span) int {
	i := slices.IndexFunc(t.rows, func(r row) bool { return r.end <= s.Start || s.Duration == 0 })
	if i < 0 {
		i = len(t.rows)
		w.addRow(t)
	}
	t.rows[i].end = max(t.rows[i].end, s.Start+s.Duration)
	return t.rows[i].thread
}

func (w *Writer) addRow(t *Track) {
	w.threads++
	t.rows = append(t.rows, row{thread: w.threads})
	e := event{Name: trackName, Phase: metadataPhase, Thread: w.threads}
	e.Args.Name, e.Args.Device = t.Name, t.Device
	if len(t.rows) > 1 {
		e.Args.Name += fmt.Sprintf(", row %d", len(t.rows))
	}
	e.Args.Name += nameSeparator + t.Device
	w.add(&e)
}

// nameSeparator stands between a track's name and its device in the name of a thread.
const nameSeparator = " on "

func (w *Writer) add(e *event) {
	e.Process = w.process
	w.lines.WriteString(",\n")
	_ = w.encoder.Encode(e)             // Every event can be encoded, and a buffer cannot fail.
	w.lines.Truncate(w.lines.Len() - 1) // Encode has added a newline.
}

// flush writes the lines with one system call, so that they outlive the process.
func (w *Writer) flush() error {
	defer w.lines.Reset()
	length := int64(w.lines.Len())
	w.lines.WriteString(ending)
	if _, w.err = w.file.WriteAt(w.lines.Bytes(), w.end); w.err == nil {
		w.end += length
		return nil
	}
	// Take back a partial write, which needs no room. Failing that, the file only breaks off.
	if w.end > 0 {
		_, _ = w.file.WriteAt([]byte(ending), w.end)
		_ = w.file.Truncate(w.end + int64(len(ending)))
	}
	return w.err
}
