package binfile_test

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// frozen was written by the first release. Every later one must read it, so it
// is never regenerated.
const frozen = "testdata/v1.clbin"

var program = spec.Program{Name: "blur", Source: "kernel void blur() {}\n", Options: []string{`-DTEXT="a <b>"`, "-cl-mad-enable"}, Kernels: []spec.Kernel{
	{Name: "none"},
	{Name: "blur", Group: [3]int{16, 8}, Params: []spec.Param{
		{Name: "v", Size: 12}, {Name: "g", Kind: spec.Global, Size: 4}, {Name: "c", Kind: spec.Constant, Access: spec.ReadOnly},
		{Name: "l", Kind: spec.Local, Size: 8}, {Name: "s", Kind: spec.Sampler},
		{Name: "i1", Kind: spec.Image1D, Access: spec.WriteOnly}, {Name: "i1a", Kind: spec.Image1DArray}, {Name: "i1b", Kind: spec.Image1DBuffer},
		{Name: "i2", Kind: spec.Image2D}, {Name: "i2a", Kind: spec.Image2DArray}, {Name: "i2d", Kind: spec.Image2DDepth},
		{Name: "i2ad", Kind: spec.Image2DArrayDepth}, {Name: "i3", Kind: spec.Image3D},
	}},
}}

func sample() *binfile.File {
	return &binfile.File{Build: binfile.Build{Code: []byte("\x00code\r\n\xff")}, Header: binfile.Header{
		Program: program.Name, Kind: binfile.Native, Identity: binfile.Identify(program), Kernels: binfile.Kernels(program.Kernels),
		Target: binfile.Target{Platform: "Example CL", Device: "Abacus(R) 9000", Driver: "1.2.3", PlatformVersion: "OpenCL 3.0", DeviceVersion: "OpenCL 1.2"},
	}}
}

func encode(t testing.TB, f *binfile.File) []byte {
	data, err := f.Encode()
	require.NoError(t, err)
	return data
}

func TestFrozenVersion1(t *testing.T) {
	f, err := binfile.Read(frozen)
	require.NoError(t, err)
	require.Equal(t, sample(), f)
	want := program
	want.Source, want.Digest = "", "a54b3d6a571864c0015d4e1f82b0aae4a0350e2e00b14fc23612bed9a3a7037b"
	require.Equal(t, want, f.Spec())
	require.NoError(t, f.Mismatch(binfile.Identify(want)))
	require.Equal(t, "blur_abacus-r-9000_9c620651.clbin", f.Name(), "a new name would leave committed files behind")
}

func TestRoundTrip(t *testing.T) {
	f, err := binfile.Decode(encode(t, sample()))
	require.NoError(t, err)
	require.Equal(t, sample(), f)
}

func TestEveryTruncationAndBitFlipIsRefused(t *testing.T) {
	data := encode(t, sample())
	for i := range data {
		_, err := binfile.Decode(data[:i])
		require.ErrorContains(t, err, "damaged")
		for bit := range 8 {
			flipped := slices.Clone(data)
			flipped[i] ^= 1 << bit
			_, err := binfile.Decode(flipped)
			require.Error(t, err)
		}
	}
}

// resealed replaces a file's checksum with the right one.
func resealed(data []byte) []byte {
	body := data[:max(len(data)-sha256.Size, 0)]
	sum := sha256.Sum256(body)
	return slices.Concat(body, sum[:])
}

func TestRefusalsNameTheCause(t *testing.T) {
	data := encode(t, sample())
	replaced := func(from, to string) []byte { return resealed(bytes.Replace(data, []byte(from), []byte(to), 1)) }
	for want, data := range map[string][]byte{
		"not a clbindgen":       []byte("kernel void k() {}"),
		"line ends":             bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")),
		"git lfs pull":          []byte("version https://git-lfs.github.com/spec/v1\n"),
		"checksum":              append(slices.Clone(data), '\n'),
		"format version 4":      replaced("\n\x01\x00", "\n\x04\x00"),
		"lacks the key reading": replaced("\n\x01\x00", "\n\x03\x00"),
		"do not add up":         replaced("code", "more code"),
		"invalid character":     replaced("{", "["),
		"kind of code":          replaced("native", "nimble"),
		"is not SPIR-V":         replaced("native", "spir-v"),
		"parameter l is of ":    replaced("local", "focal"),
	} {
		_, err := binfile.Decode(data)
		require.ErrorContains(t, err, want)
	}
	huge := filepath.Join(t.TempDir(), "huge")
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, binfile.MaxSize+1))
	_, err := binfile.Read(huge)
	require.ErrorIs(t, err, binfile.ErrTooLarge)
	_, err = binfile.Read(t.TempDir())
	require.ErrorContains(t, err, "not a regular file")
}

func TestKeysAndNames(t *testing.T) {
	base := sample()
	for _, c := range []struct {
		edit            func(*binfile.File)
		newKey, newName bool
	}{
		{func(f *binfile.File) { f.Source = "0" }, true, false},
		{func(f *binfile.File) { f.Options = []string{strings.Join(f.Options, "")} }, true, false},
		{func(f *binfile.File) { f.Program = "Blur" }, false, true},
		{func(f *binfile.File) { f.Program = "../" + strings.Repeat("é/long", 100) }, false, true},
		{func(f *binfile.File) { f.Target.Platform += "." }, true, true},
		{func(f *binfile.File) { f.Target.Device += "." }, true, true},
		{func(f *binfile.File) { f.Target.Driver += "." }, true, true},
		{func(f *binfile.File) { f.Target.PlatformVersion += "." }, true, true},
		{func(f *binfile.File) { f.Target.DeviceVersion += "." }, true, true},
	} {
		f := sample()
		c.edit(f)
		require.Equal(t, c.newKey, f.Key(f.Target) != base.Key(base.Target))
		require.Equal(t, c.newName, f.Name() != base.Name())
		require.Regexp(t, `^[a-z0-9][a-z0-9_-]{0,110}\.clbin$`, f.Name())
	}
}

// The checksum is made right, or the fuzzer would never get past it.
func FuzzDecode(f *testing.F) {
	f.Add(encode(f, sample()))
	f.Add(encode(f, sampleWith(f, blurFacts, generalChecks)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := binfile.Decode(resealed(data)); err == nil {
			_, _ = file.Verify() // It must not panic.
			again, err := binfile.Decode(encode(t, file))
			require.NoError(t, err)
			require.Equal(t, file.Spec().Kernels, again.Spec().Kernels)
			require.Equal(t, file.Code, again.Code)
		}
	})
}
