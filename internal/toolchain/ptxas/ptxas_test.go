//go:build ptxas

package ptxas

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/ptx"
)

// These tests need ptxas 13: make test-ptxas.

// fileWith returns a file as the driver of a GPU of capability 9.0 gives it.
func fileWith(t *testing.T, version, declarations, body string) *binfile.File {
	text := fmt.Sprintf("//\n.version %s\n.target sm_90, texmode_independent\n.address_size 64\n%s\n.entry k() {\n.reg .b32 r;\n%s\nret;\n}\n\x00\x00", version, declarations, body)
	f := &binfile.File{Header: binfile.Header{Kind: binfile.Native}}
	require.NoError(t, f.Pack([]binfile.Code{
		{Form: binfile.PTX, Capability: 90, Bytes: []byte(text)}, {Form: binfile.MachineCode, Capability: 90, Bytes: []byte("the driver's")},
	}))
	return f
}

func TestExtend(t *testing.T) {
	a, err := Find("12.0,sm_75,90,80")
	require.NoError(t, err)
	f := fileWith(t, "9.0", "", "redux.sync.add.s32 r, r, 0xffffffff;") // 7.5 lacks it.
	notes, err := a.Extend(f)
	require.NoError(t, err)
	require.Len(t, notes, 1)
	require.Regexp(t, "for compute capability 7.5: .*redux", notes[0])

	code, err := f.Unpack()
	require.NoError(t, err)
	require.Len(t, code, 4)
	require.Equal(t, ptx.Capability(80), ptx.Target(code[0].Bytes))
	for i, want := range []ptx.Capability{80, 90, 80, 120} {
		require.Equal(t, want, code[i].Capability)
	}
	require.Equal(t, "the driver's", string(code[1].Bytes))
	require.Equal(t, "\x7fELF", string(code[3].Bytes[:4]))
}

func TestPrintfGetsOnlyALowerTarget(t *testing.T) {
	a, err := Find("all")
	require.NoError(t, err)
	f := fileWith(t, "9.0", ".extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 values);", "")
	code, err := f.Unpack()
	require.NoError(t, err)
	require.NoError(t, f.Pack(code[:1]))
	_, err = a.Extend(f)
	require.NoError(t, err)
	require.Len(t, f.Parts, 1)
	require.Equal(t, a.Capabilities[0], f.Parts[0].Capability)
}

func TestRefusals(t *testing.T) {
	_, err := Find("75,-o")
	require.ErrorContains(t, err, `has no architecture "-o"; give all, or some of [7.5 8.0`)
	a, err := Find("90")
	require.NoError(t, err)
	_, err = a.Extend(fileWith(t, "99.0", "", ""))
	require.ErrorContains(t, err, "ptxas must be as new as the driver")
	t.Setenv("PATH", "")
	_, err = Find("all")
	require.ErrorContains(t, err, "not on the PATH")
}
