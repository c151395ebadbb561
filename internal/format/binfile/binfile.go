// Package binfile reads and writes the files that hold built programs: those
// that clbindgen compile makes, and the entries of the disk cache. The format
// is described in docs/shipping.md.
package binfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/ptx"
)

// NewestVersion is that of the format for files with parts. Others are written in version 1,
// which every release reads.
const NewestVersion = 2

// Extension ends the name of a file.
const Extension = ".clbin"

// MaxSize is the size of the largest file that is written or read.
const MaxSize = 1 << 30

// magic holds a line end so that a checkout that converts them is noticed.
const magic = "\x89CLBIN\r\n"

// prefixSize counts the magic, the version, and the sizes of header and code.
const prefixSize = len(magic) + 4 + 4 + 8

// File is a built program.
type File struct {
	Header
	// Code is what the driver is given or, if there are Parts, those as they are stored.
	Code []byte
}

// Header says what a file was built from, and for what.
type Header struct {
	Program string `json:"program"`
	Kind    Kind   `json:"kind"`
	Identity
	// Added counts the last of the Options, which are not those that the program was
	// generated with: they are from tuning or With.
	Added int `json:"added_options,omitempty"`
	// Target is zero for SPIR-V.
	Target  Target   `json:"target,omitzero"`
	Kernels []Kernel `json:"kernels,omitempty"`

	Parts []Part `json:"parts,omitempty"`
	// NoMachineCode says why the driver gave none for the Parts.
	NoMachineCode string `json:"no_machine_code,omitempty"`
	// Requested lists what -arch asked for, whether or not that assembled.
	Requested []ptx.Capability `json:"requested,omitempty"`
}

// Version returns that of the format in which the file is written.
func (h *Header) Version() uint32 {
	if len(h.Parts) > 0 {
		return NewestVersion
	}
	return 1
}

// Kind is a sort of code.
type Kind string

// The sorts of code.
const (
	Native Kind = "native" // from CL_PROGRAM_BINARIES
	SPIRV  Kind = "spir-v"
)

// Encode returns the file's bytes.
func (f *File) Encode() ([]byte, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	header, err := json.Marshal(f.Header)
	if err != nil {
		return nil, err
	}
	size := prefixSize + len(header) + len(f.Code) + sha256.Size
	if size > MaxSize {
		return nil, ErrTooLarge
	}
	data := append(make([]byte, 0, size), magic...)
	data = binary.LittleEndian.AppendUint32(data, f.Version())
	data = binary.LittleEndian.AppendUint32(data, uint32(len(header)))
	data = binary.LittleEndian.AppendUint64(data, uint64(len(f.Code)))
	data = append(append(data, header...), f.Code...)
	sum := sha256.Sum256(data)
	return append(data, sum[:]...), nil
}

// ErrTooLarge refuses a file of more than MaxSize bytes.
var ErrTooLarge = errors.New("larger than the limit of 1 GiB")

// Decode checks and reads a file. The result's Code is part of data.
func Decode(data []byte) (*File, error) {
	switch start := string(data[:min(len(data), len(magic))]); {
	case bytes.HasPrefix(data, []byte("\x89CLBIN\n")):
		return nil, errors.New("damaged: its line ends were converted; mark *" + Extension + " as binary in .gitattributes")
	case bytes.HasPrefix(data, []byte("version https://git-lfs.")):
		return nil, errors.New("a Git LFS pointer, not the binary; run git lfs pull")
	case start != magic[:len(start)]:
		return nil, errors.New("not a clbindgen binary file")
	case len(data) < prefixSize+sha256.Size:
		return nil, fmt.Errorf("damaged: cut short at %d bytes", len(data))
	}
	body, sum := data[:len(data)-sha256.Size], data[len(data)-sha256.Size:]
	if sha256.Sum256(body) != [sha256.Size]byte(sum) {
		return nil, errors.New("damaged: its checksum is wrong")
	}
	fields, rest := body[len(magic):], body[prefixSize:]
	if version := binary.LittleEndian.Uint32(fields); version < 1 || version > NewestVersion {
		return nil, fmt.Errorf("in format version %d, but this clbindgen reads up to version %d; upgrade it", version, NewestVersion)
	}
	headerSize, codeSize := uint64(binary.LittleEndian.Uint32(fields[4:])), binary.LittleEndian.Uint64(fields[8:])
	if headerSize > uint64(len(rest)) || codeSize != uint64(len(rest))-headerSize {
		return nil, errors.New("malformed: its parts do not add up to its size")
	}
	f := &File{Code: rest[headerSize:]}
	err := json.Unmarshal(rest[:headerSize], &f.Header)
	if err == nil {
		err = f.check()
	}
	if err != nil {
		return nil, fmt.Errorf("malformed: %w", err)
	}
	return f, nil
}

func (f *File) check() error {
	switch {
	case len(f.Code) == 0:
		return errors.New("it holds no code")
	case f.Source == "":
		return errors.New("it names no source")
	case f.Added < 0 || f.Added > len(f.Options):
		return errors.New("it counts more added options than it has")
	case f.Kind != Native && f.Kind != SPIRV:
		return fmt.Errorf("unknown kind of code %q", f.Kind)
	case f.Kind == SPIRV && f.SPIRVVersion() == "":
		return errors.New("its code is not SPIR-V")
	}
	for _, k := range f.Kernels {
		if i := slices.IndexFunc(k.Params, Param.unknown); i >= 0 {
			return fmt.Errorf("kernel %s: parameter %s is of an unknown kind", k.Name, k.Params[i].Name)
		}
	}
	return f.checkParts()
}

// SPIRVVersion returns the version of the code, such as "1.2", if it is SPIR-V.
func (f *File) SPIRVVersion() string {
	const spirvMagic, headerSize = 0x07230203, 20
	if len(f.Code) < headerSize || binary.LittleEndian.Uint32(f.Code) != spirvMagic {
		return ""
	}
	return fmt.Sprintf("%d.%d", f.Code[6], f.Code[5])
}

// String says what the file is for.
func (f *File) String() string {
	if f.Kind == SPIRV {
		return "SPIR-V " + f.SPIRVVersion()
	}
	return f.Target.String()
}
