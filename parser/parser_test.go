package parser_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/parser"
)

// What the model holds is tested with the front end, in internal/clc.
func TestParseReadsFiles(t *testing.T) {
	name := filepath.Join(t.TempDir(), "k.cl")
	_, err := parser.Parse(parser.Config{}, name)
	require.ErrorAs(t, err, new(*parser.Error), "the file is missing")

	require.NoError(t, os.WriteFile(name, []byte("kernel void fill(global int *x) {}"), 0o666))
	program, err := parser.Parse(parser.Config{}, name)
	require.NoError(t, err)
	require.Len(t, program.Kernels, 1)
	require.Equal(t, "fill", program.Kernels[0].Name)

	_, err = new(parser.Program).Const("N")
	require.ErrorContains(t, err, "did not come from Parse")
}
