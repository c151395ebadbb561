package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

var builtIn, cases = filepath.Join("workloads", "plain.txt"), filepath.Join("testdata", "cases.txt")

// runOnce compiles the C host, and runs one round of some of a file's kernels at the size tiny.
func runOnce(t *testing.T, workloads, only string) (table string, err error) {
	t.Helper()
	slow.Test(t)
	host := filepath.Join(t.TempDir(), "host-plain")
	log, err := exec.CommandContext(t.Context(), "cc", "-o", host, filepath.Join("host", "host.c"), "-lOpenCL").CombinedOutput()
	require.NoError(t, err, "the C host needs cc and OpenCL's headers, which make bench-headers installs\n%s", log)
	var out strings.Builder
	err = run(&out, settings{workloads: workloads, host: host, size: "tiny", only: only, rounds: 1})
	return out.String(), err
}

func TestBuiltInKernelsAgreeWithC(t *testing.T) {
	table, err := runOnce(t, builtIn, "matmul_add|laplace_3d")
	require.NoError(t, err)
	assert.Regexp(t, `\nmatmul_add +19×19 +32×8 .* (same|close)\nlaplace_3d +9×7×5 +32×8×1 .* (same|close)\n`, table)
	assert.Regexp(t, `\nGeometric mean of 2, default: .*\nGeometric mean of 2, specialized: `, table)
}

func TestOneKernelsFailureLeavesTheOthers(t *testing.T) {
	table, err := runOnce(t, cases, "")
	assert.Regexp(t, `\nreverse +64 +8 +8 \(no guard\) +nothing .* same\nkept +64 +8 +8 \(kept\) .* same\n`, table)
	assert.Regexp(t, `\nshort_in_c .* DIFFER\nidle .* FAILED\noverrun .* FAILED\nmistyped .* FAILED\n`, table)
	assert.ErrorContains(t, err, "short_in_c: a[56] has the bytes")
	assert.ErrorContains(t, err, "idle: the kernel changes no buffer")
	assert.ErrorIs(t, err, rt.ErrArgument, "the runtime refuses the overrun before C runs it")
	assert.ErrorContains(t, err, "mistyped: parameter a: it is a pointer")
}

// Otherwise the benchmark would time C's groups on all sides.
func TestBuiltInKernelsTakeABareQueue(t *testing.T) {
	workloads, err := readWorkloads(builtIn, "tiny")
	require.NoError(t, err)
	require.NotEmpty(t, workloads)
	for _, w := range workloads {
		b, err := newBinding(w)
		require.NoError(t, err, w.label)
		assert.Empty(t, b.whyNotBare(), w.label)
		_, err = makeArguments(w, b.kernel.Params)
		assert.NoError(t, err, w.label)
	}
}

func TestOnlyTheSpecializedSideIsBuiltForItsIntegers(t *testing.T) {
	q, err := rt.Open(rt.Profiling())
	require.NoError(t, err)
	defer func() { require.NoError(t, q.Close()) }()
	workloads, err := selectWorkloads(settings{workloads: builtIn, size: "tiny", only: "saxpy"})
	require.NoError(t, err)
	b, err := newBinding(workloads[0])
	require.NoError(t, err)
	args, err := makeArguments(workloads[0], b.kernel.Params)
	require.NoError(t, err)
	require.NoError(t, b.computeSize())

	buildFor := func(specialized []string) string {
		s := &goSide{queue: q, binding: b}
		defer func() { require.NoError(t, s.close()) }()
		require.NoError(t, s.load(specialized, args))
		launch, err := s.observe()
		require.NoError(t, err)
		return launch.Build
	}
	assert.Contains(t, buildFor(b.paramsToSpecialize()), "n=301")
	assert.NotContains(t, buildFor(nil), "n=301")
}
