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

// Part describes one of several forms of a build. A build that has parts starts with its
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

// Pack replaces b's code with parts.
func (b *Build) Pack(code []Code) error {
	var stored []byte
	parts := make([]Part, len(code))
	for i, c := range code {
		compressed, err := compress(c.Bytes)
		if err != nil {
			return err
		}
		stored, parts[i] = append(stored, compressed...), Part{c.Form, c.Capability, len(c.Bytes), len(compressed)}
	}
	b.Parts, b.Code = parts, stored
	return nil
}

func compress(data []byte) ([]byte, error) {
	var compressed bytes.Buffer
	w, err := flate.NewWriter(&compressed, flate.DefaultCompression)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(data)
	err = errors.Join(err, w.Close())
	return compressed.Bytes(), err
}

// AllParts returns b.Parts. For a build without any whose code is PTX, it returns one for that.
func (b *Build) AllParts() []Part {
	if len(b.Parts) > 0 {
		return b.Parts
	}
	if c := ptx.Target(b.Code); c > 0 {
		return []Part{{PTX, c, len(b.Code), len(b.Code)}}
	}
	return nil
}

// UnpackPart returns a copy of the content of one of b.AllParts. For a build without parts, it
// returns a copy of the code.
func (b *Build) UnpackPart(index int) ([]byte, error) {
	if len(b.Parts) == 0 {
		return slices.Clone(b.Code), nil
	}
	stored := b.Code
	for _, earlier := range b.Parts[:index] {
		stored = stored[earlier.StoredSize:]
	}
	part := b.Parts[index]
	content := make([]byte, part.Size)
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(stored[:part.StoredSize])), content); err != nil {
		return nil, fmt.Errorf("malformed: its %s cannot be unpacked: %w", part, err)
	}
	return content, nil
}

// Unpack returns the content of all of b.AllParts.
func (b *Build) Unpack() (code []Code, err error) {
	for i, part := range b.AllParts() {
		content, err := b.UnpackPart(i)
		if err != nil {
			return nil, err
		}
		code = append(code, Code{part.Form, part.Capability, content})
	}
	return code, nil
}

func (b *Build) checkParts(kind Kind) error {
	if len(b.Parts) == 0 {
		return nil
	}
	const greatestRatio = 1032 // that DEFLATE can reach
	left := len(b.Code)
	for i, p := range b.Parts {
		switch {
		case kind != Native || i == 0 && p.Form != PTX || i > 0 && p.Form != MachineCode:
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
