//go:build unix && !aix && !solaris

package gen_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/gen"
)

func TestAnotherRunMayMakeTheFolderMeanwhile(t *testing.T) {
	const source = "typedef struct { int a; } first; kernel void k(first v) {}"
	cfg, other := configFor(t, source), configFor(t, "typedef struct { int a; } second; kernel void other(second v) {}")
	cfg.Dir = filepath.Join(t.TempDir(), "new")
	other.Dir, other.Program = cfg.Dir, "other"
	bindings, err := gen.Load(cfg)
	require.NoError(t, err)

	// Write reads the source again after it has listed the folder, so a pipe holds it there.
	name := cfg.Files[0]
	require.NoError(t, os.Rename(name, name+".kept"))
	require.NoError(t, syscall.Mkfifo(name, 0o666))
	written := make(chan error)
	go func() { written <- bindings.Write() }()
	pipe, err := os.OpenFile(name, os.O_WRONLY, 0)
	require.NoError(t, err)

	write(t, other)
	require.NoError(t, os.Rename(name+".kept", name))
	_, err = pipe.WriteString(source)
	require.NoError(t, err)
	require.NoError(t, pipe.Close())
	require.NoError(t, <-written)

	types, err := os.ReadFile(filepath.Join(cfg.Dir, "clbindgen_types.go"))
	require.NoError(t, err)
	require.Contains(t, string(types), "type First struct")
	require.Contains(t, string(types), "type Second struct")
}
