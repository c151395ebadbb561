package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/slow"
)

// TestGenericLayouts makes random structs generic. Each instance comes with assertions
// of its layout, so the package compiles only if all the padding is right.
func TestGenericLayouts(t *testing.T) {
	slow.Test(t)
	t.Parallel()
	const count = 60
	random := rand.New(rand.NewPCG(*deviceSeed, 0))
	types := []string{"char", "short", "int", "long", "float4", "REAL", "REAL", "VECTOR(2)", "VECTOR(3)", "VECTOR(8)"}
	var source strings.Builder
	source.WriteString("#define JOIN(a, b) a##b\n#define EXPAND(a, b) JOIN(a, b)\n#define VECTOR(n) EXPAND(REAL, n)\n")
	for i := range count {
		source.WriteString("typedef struct { ")
		for member := range 1 + random.IntN(4) {
			typ := types[random.IntN(len(types))]
			if i > 0 && random.IntN(10) == 0 {
				typ = fmt.Sprint("s", random.IntN(min(i, 20)))
			}
			fmt.Fprintf(&source, "%s m%d%s; ", typ, member, []string{"", "", "", "[3]"}[random.IntN(4)])
		}
		fmt.Fprintf(&source, "} s%d;\nkernel void k%[1]d(global s%[1]d *p) {}\n", i)
	}
	dir := t.TempDir()
	require.NoError(t, writeModule(dir))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k.cl"), []byte(source.String()), 0o666))

	var notes strings.Builder
	args := strings.Fields("-pkg app -generic -variant F32 -DREAL=float -variant F64 -DREAL=double -o")
	status := run(console{&notes, &notes}, append(args, filepath.Join(dir, "k.go"), filepath.Join(dir, "k.cl")))
	require.Zero(t, status, notes.String())
	goCommand(t, dir, "build")

	refused := strings.Count(notes.String(), "\n")
	t.Logf("%d of %d structs have no generic form", refused, count)
	require.Equal(t, refused, strings.Count(notes.String(), "the size of the padding"))
	require.Less(t, refused, count/2)
}
