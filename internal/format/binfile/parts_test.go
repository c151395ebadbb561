package binfile_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/ptx"
)

// withParts is what testdata/v2.clbin holds. Never change that file.
var withParts = []binfile.Code{
	{Form: binfile.PTX, Capability: 75, Bytes: []byte(".version 9.0\n.target sm_75, texmode_independent\n\x00")},
	{Form: binfile.MachineCode, Capability: 90, Bytes: []byte("\x7fELF ninety")},
	{Form: binfile.MachineCode, Capability: 75, Bytes: []byte("\x7fELF seventy-five")},
}

func readVersion2(t *testing.T) *binfile.File {
	f, err := binfile.Read("testdata/v2.clbin")
	require.NoError(t, err)
	return f
}

func TestFrozenVersion2(t *testing.T) {
	f := readVersion2(t)
	code, err := f.Unpack()
	require.NoError(t, err)
	require.Equal(t, withParts, code)
	require.Equal(t, []string{"-DTILE=8"}, f.Generated().Options)
	require.Equal(t, []string{"-DTILE=16"}, f.AddedOptions())
	require.Equal(t, []ptx.Capability{70, 75}, f.Requested)
	require.Equal(t, "float4", f.Spec().Kernels[0].Params[0].Type)

	want, err := os.ReadFile("testdata/v2.clbin")
	require.NoError(t, err)
	got, err := f.Encode()
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestMalformedParts(t *testing.T) {
	for want, edit := range map[string]func(*binfile.File){
		"not PTX and then machine code": func(f *binfile.File) { f.Parts[1].Form = binfile.PTX },
		"an impossible size":            func(f *binfile.File) { f.Parts[2].Size = 1 << 29 },
		"do not add up":                 func(f *binfile.File) { f.Parts = f.Parts[:2] },
		"more added options":            func(f *binfile.File) { f.Added = 3 },
	} {
		f := readVersion2(t)
		edit(f)
		_, err := f.Encode() // It checks what Decode does.
		require.ErrorContains(t, err, want)
	}
	f := readVersion2(t)
	f.Parts[1].Size++
	_, err := f.Unpack()
	require.ErrorContains(t, err, "machine code for compute capability 9.0 cannot be unpacked")
}

func TestPTXInVersion1(t *testing.T) {
	for code, want := range map[string]int{"//\n.target sm_120, texmode_independent\n": 1, "\n.target sm_90a\n": 0, "\n.target sm_\n": 0, "poclbin": 0} {
		b := binfile.Build{Code: []byte(code)}
		require.Len(t, b.AllParts(), want, code)
	}
}
