package binfile

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/clbindgen/clbindgen/internal/reading"
)

// Reading is what version 3 adds to a file: the facts of the program, and the general build.
//
// Facts and checks are stored as the JSON of their types in package reading, and users keep
// these files for good. So a key there never changes its meaning, and a new one must be safe
// to lack. Any other change, also to what a kernel with checks takes or reports, needs a new
// version, and code that converts this one.
type Reading struct {
	// Unchecked, unless it is empty, says why the only build is of the user's own text.
	Unchecked string `json:"unchecked,omitempty"`
	// General is nil if the usual build has all the checks, unless NoGeneral gives another reason.
	General   *Build `json:"general,omitempty"`
	NoGeneral string `json:"no_general,omitempty"`

	facts []byte // packed
}

// NewBuild returns some code, with the checks that it has.
func NewBuild(code []byte, checks reading.Checks) (b Build, err error) {
	b.Code = code
	b.checks, err = pack(checks)
	return b, err
}

// NewReading returns one that has no general build yet. facts may be nil.
func NewReading(facts *reading.Facts, unchecked string) (r *Reading, err error) {
	r = &Reading{Unchecked: unchecked}
	r.facts, err = pack(facts)
	return r, err
}

// IsOlder reports whether f is of version 1 or 2, and so has neither facts nor checks.
func (f *File) IsOlder() bool { return f.Reading == nil }

// Clone returns a copy of f whose builds and reading can be replaced. It shares their bytes.
func (f *File) Clone() *File {
	clone := *f
	if !f.IsOlder() {
		r := *f.Reading
		if r.General != nil {
			general := *r.General
			r.General = &general
		}
		clone.Reading = &r
	}
	return &clone
}

// Builds returns the usual build, and then the general one if f has that too.
func (f *File) Builds() []*Build {
	if f.IsOlder() || f.Reading.General == nil {
		return []*Build{&f.Build}
	}
	return []*Build{&f.Build, f.Reading.General}
}

// Facts decodes those of a file that is not older. They are nil if its program could not be read.
func (f *File) Facts() (*reading.Facts, error) {
	facts, err := unpack[*reading.Facts](f.Reading.facts)
	if err == nil {
		err = f.checkFacts(facts)
	}
	if err != nil {
		return nil, fmt.Errorf("malformed: its facts: %w", err)
	}
	return facts, nil
}

// Checks decodes those of one of f.Builds. facts is the result of f.Facts.
func (f *File) Checks(b *Build, facts *reading.Facts) (reading.Checks, error) {
	checks, err := unpack[reading.Checks](b.checks)
	if err == nil {
		err = f.checkChecks(&checks, facts)
	}
	if err != nil {
		return reading.Checks{}, fmt.Errorf("malformed: its checks: %w", err)
	}
	return checks, nil
}

// Verify decodes all of f's facts and checks, which loading does only as it needs them. It
// returns the facts, or nil if there are none.
func (f *File) Verify() (facts *reading.Facts, err error) {
	if f.IsOlder() {
		return nil, nil
	}
	facts, err = f.Facts()
	for _, b := range f.Builds() {
		if err == nil {
			_, err = f.Checks(b, facts)
		}
	}
	return facts, err
}

// maxUnpacked is the size of the largest JSON of facts or checks.
const maxUnpacked = 256 << 20

func pack[T *reading.Facts | reading.Checks](value T) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	if len(text) > maxUnpacked {
		return nil, errors.New("its facts or checks are larger than the limit of 256 MiB")
	}
	return compress(text)
}

func unpack[T *reading.Facts | reading.Checks](packed []byte) (value T, err error) {
	text, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), maxUnpacked))
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

// sections returns what follows the header in version 3, in order.
func (f *File) sections() []*[]byte {
	sections := []*[]byte{&f.Reading.facts}
	for _, b := range f.Builds() {
		sections = append(sections, &b.checks, &b.Code)
	}
	return sections
}

// content returns what follows the header.
func (f *File) content() (content []byte) {
	if f.IsOlder() {
		return f.Code
	}
	for _, section := range f.sections() {
		content = append(binary.LittleEndian.AppendUint32(content, uint32(len(*section))), *section...)
	}
	return content
}

// setContent is the inverse of content, for a file whose header has been read.
func (f *File) setContent(version uint32, content []byte) error {
	if version < readingVersion {
		f.Reading, f.Code = nil, content
		return nil
	}
	if f.IsOlder() {
		return errors.New("its header lacks the key reading")
	}
	const sizeBytes = 4
	errSizes := errors.New("its sections do not add up to its size")
	for _, section := range f.sections() {
		if len(content) < sizeBytes {
			return errSizes
		}
		size, rest := binary.LittleEndian.Uint32(content), content[sizeBytes:]
		if uint64(size) > uint64(len(rest)) {
			return errSizes
		}
		*section, content = rest[:size], rest[size:]
	}
	if len(content) > 0 {
		return errSizes
	}
	return nil
}
