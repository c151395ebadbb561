package tunefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// maxSize limits a file. It has room for some 40,000 entries.
const maxSize = 16 << 20

// Read returns the entries of a file. The error for a damaged one starts with "file:line:col".
func Read(path string) ([]Entry, error) {
	entries, _, err := read(path)
	return entries, err
}

// read is Read, and also returns the file's JSON.
func read(path string) (entries []Entry, text []byte, err error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		return nil, nil, fmt.Errorf("%s: not a regular file of at most %d MiB", path, maxSize>>20)
	}
	if text, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	if bytes.Contains(text, []byte{0}) {
		return nil, nil, fmt.Errorf("%s: the file is UTF-16 or is not text; save it as UTF-8", path)
	}
	r := reader{path: path, text: bytes.TrimPrefix(text, []byte("\uFEFF")), line: 1}
	entries, err = r.entries()
	return entries, r.text, err
}

// reader decodes a file from start to end, and knows the position that it has reached.
type reader struct {
	path string
	text []byte

	offset, line, lineStart int
}

func (r *reader) entries() ([]Entry, error) {
	var file struct {
		Version int               `json:"version"`
		Entries []json.RawMessage `json:"entries"`
	}
	err := json.Unmarshal(r.text, &file)
	switch {
	case file.Version > Version: // Whatever else is wrong may be right in that version.
		return nil, fmt.Errorf("%s: in format version %d, but this clbindgen reads version %d; upgrade it", r.path, file.Version, Version)
	case err != nil:
		return nil, r.locate(err)
	case file.Version < 1 || file.Entries == nil:
		return nil, r.locate(errors.New(`not a file of tuned choices: it lacks "version" or "entries"`))
	}
	entries, seen := make([]Entry, len(file.Entries)), map[Key]string{}
	next := 0
	for i, raw := range file.Entries {
		r.moveTo(next + bytes.Index(r.text[next:], raw))
		next = r.offset + len(raw)
		e := &entries[i]
		if err := decodeEntry(raw, e); err != nil {
			return nil, r.locate(err)
		}
		if earlier, ok := seen[e.Key]; ok {
			return nil, r.locate(fmt.Errorf("a second entry for %s; the first is at %s", e.Key, earlier))
		}
		e.Position = r.position()
		seen[e.Key] = e.Position
	}
	return entries, nil
}

func decodeEntry(raw []byte, e *Entry) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields() // A misspelled "macros" would otherwise mean the defaults.
	if err := decoder.Decode(e); err != nil {
		return err
	}
	var given struct{ Macros map[string]*int64 }
	_ = json.Unmarshal(raw, &given) // It was just decoded, but with null read as 0.
	for _, name := range slices.Sorted(maps.Keys(given.Macros)) {
		if given.Macros[name] == nil {
			return fmt.Errorf("macro %s is null; leave it out for its default", name)
		}
	}
	if e.Program == "" || e.Platform == "" || e.Device == "" || e.Source == "" {
		return errors.New(`an entry needs "program", "platform", "device" and "source"`)
	}
	return nil
}

// locate adds a position to an error in the value that starts where r is.
func (r *reader) locate(err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	message := strings.TrimPrefix(err.Error(), "json: ")
	if errors.As(err, &syntax) {
		r.moveTo(r.offset + max(int(syntax.Offset)-1, 0))
	} else if errors.As(err, &mismatch) {
		r.moveTo(r.offset + max(int(mismatch.Offset)-1, 0))
		message = "unexpected " + mismatch.Value
	}
	return fmt.Errorf("%s: %s", r.position(), message)
}

func (r *reader) moveTo(offset int) {
	for ; r.offset < min(offset, len(r.text)); r.offset++ {
		if r.text[r.offset] == '\n' {
			r.line, r.lineStart = r.line+1, r.offset+1
		}
	}
}

func (r *reader) position() string {
	return fmt.Sprintf("%s:%d:%d", r.path, r.line, r.offset-r.lineStart+1)
}
