// Package examples_test runs the examples, each of which checks its own result.
package examples_test

import (
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s %v: %s", program, args, out)
	return string(out)
}

func TestExamples(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	output(t, "go", "build", "-o", dir, "./...")

	require.Contains(t, output(t, in("vecadd")), "[5 7 9], which is right")
	require.Contains(t, output(t, in("reduce")), "3000003, which is right")
	require.Regexp(t, "float32: .* right\nfloat64: .* right\n", output(t, in("matmul")))
	require.Contains(t, output(t, in("nbody")), "which is right")

	t.Setenv("POCL_DEVICES", "pthread pthread")
	drawn := output(t, in("devices"), in("sharp.png"))
	require.Regexp(t, `device 0, .* drew [1-9]\d* bands`, drawn)
	require.Regexp(t, `device 1, .* drew [1-9]\d* bands`, drawn)
	require.Contains(t, drawn, "which is right")

	require.Contains(t, output(t, in("filter"), in("sharp.png"), in("soft.png")), "which is right")
	soft, err := os.Open(in("soft.png"))
	require.NoError(t, err)
	config, err := png.DecodeConfig(soft)
	require.NoError(t, err)
	require.NoError(t, soft.Close())
	require.Equal(t, []int{880, 240}, []int{config.Width, config.Height})
}

func TestCommittedBindingsAreFresh(t *testing.T) {
	require.Empty(t, output(t, "go", "tool", "clbindgen", "check", "./...", "../bench/..."))
}
