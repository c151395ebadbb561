package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

func TestCompileReplacesAnOlderFile(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CLBINDGEN_CACHE", "off")
	require.NoError(t, os.WriteFile("k.cl", []byte("kernel void k(global int *a) { *a = 1; }"), 0o666))
	tool := func(status int, args ...string) (stdout, stderr string) {
		var out, notes strings.Builder
		require.Equal(t, status, run(console{&out, &notes}, append(args, "-binaries", "out", "k.cl")), notes.String())
		return out.String(), notes.String()
	}
	written, _ := tool(0, "compile")
	for _, path := range strings.Fields(written) {
		f, err := binfile.Read(path)
		require.NoError(t, err)
		f.Reading = nil
		older, err := f.Encode()
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, older, 0o666))
	}

	_, notes := tool(0, "-pkg", "p")
	require.Equal(t, len(strings.Fields(written)), strings.Count(notes, "adds the device's checks"))
	_, notes = tool(1, "compile", "-check")
	require.Contains(t, notes, "its format is older")
	again, _ := tool(0, "compile")
	require.Equal(t, written, again)
	_, notes = tool(0, "-pkg", "p")
	require.Empty(t, notes)
}
