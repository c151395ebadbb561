package binfile

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/ptx"
)

// Form is the language of a part.
type Form string

// The forms.
const (
	PTX         Form = "ptx"
	MachineCode Form = "cubin"
)

// Part describes one of several forms of a program. A file that has parts starts with its
// PTX. Each is compressed by itself, so that loading unpacks only one.
type Part struct {
	Form       Form           `json:"form"`
	Capability ptx.Capability `json:"capability"`
	Size       int            `json:"size"`
	StoredSize int            `json:"stored_size"`
}

func (p Part) String() string {
	if p.Form == PTX {
		return fmt.Sprintf("PTX for compute capability %s or later", p.Capability)
	}
	return "machine code for compute capability " + p.Capability.String()
}

// Code is a part's content.
type Code struct {
	Form       Form
	Capability ptx.Capability
	Bytes      []byte
}

// Pack replaces f's code with parts.
func (f *File) Pack(code []Code) error {
	var stored bytes.Buffer
	parts := make([]Part, len(code))
	for i, c := range code {
		before := stored.Len()
		w, err := flate.NewWriter(&stored, flate.DefaultCompression)
		if err != nil {
			return err
		}
		if _, err := w.Write(c.Bytes); err != nil {
			return err
		}
		if err := w.Close(); err != nil {
			return err
		}
		parts[i] = Part{c.Form, c.Capability, len(c.Bytes), stored.Len() - before}
	}
	f.Parts, f.Code = parts, stored.Bytes()
	return nil
}

// AllParts returns f.Parts. For a file without any whose code is PTX, it returns one for that.
func (f *File) AllParts() []Part {
	if len(f.Parts) > 0 {
		return f.Parts
	}
	if c := ptx.Target(f.Code); c > 0 && f.Kind == Native {
		return []Part{{PTX, c, len(f.Code), len(f.Code)}}
	}
	return nil
}

// UnpackPart returns a copy of the content of one of f.AllParts. For a file without parts, it
// returns a copy of the code.
func (f *File) UnpackPart(index int) ([]byte, error) {
	if len(f.Parts) == 0 {
		return slices.Clone(f.Code), nil
	}
	stored := f.Code
	for _, earlier := range f.Parts[:index] {
		stored = stored[earlier.StoredSize:]
	}
	part := f.Parts[index]
	content := make([]byte, part.Size)
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(stored[:part.StoredSize])), content); err != nil {
		return nil, fmt.Errorf("malformed: its %s cannot be unpacked: %w", part, err)
	}
	return content, nil
}

// Unpack returns the content of all of f.AllParts.
func (f *File) Unpack() (code []Code, err error) {
	for i, part := range f.AllParts() {
		content, err := f.UnpackPart(i)
		if err != nil {
			return nil, err
		}
		code = append(code, Code{part.Form, part.Capability, content})
	}
	return code, nil
}

func (f *File) checkParts() error {
	if len(f.Parts) == 0 {
		return nil
	}
	const greatestRatio = 1032 // that DEFLATE can reach
	left := len(f.Code)
	for i, p := range f.Parts {
		switch {
		case f.Kind != Native || i == 0 && p.Form != PTX || i > 0 && p.Form != MachineCode:
			return errors.New("its parts are not PTX and then machine code")
		case p.StoredSize < 1 || p.StoredSize > left || p.Size < 1 || p.Size > min(MaxSize, greatestRatio*p.StoredSize):
			return fmt.Errorf("its %s has an impossible size", p)
		}
		left -= p.StoredSize
	}
	if left != 0 {
		return errors.New("its parts do not add up to its code")
	}
	return nil
}
