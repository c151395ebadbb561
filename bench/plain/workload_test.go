package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func readText(t *testing.T, text, size string) ([]*workload, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "w.txt")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return readWorkloads(path, size)
}

func TestIndentedLinesBelongToOneKernel(t *testing.T) {
	all, err := readText(t, `sizes small large
file a.cl
n = 10; 100
global n, 2 * n
kernel first
	n = n + 1
	options -DN=${n}
	group 8, 1
kernel second label`, "large")
	require.NoError(t, err)
	require.Len(t, all, 2)
	assert.Equal(t, []string{"-DN=101"}, all[0].options)
	assert.Equal(t, rt.Plan{Dims: 2, Global: [3]int{104, 200}, Group: [3]int{8, 1}}, all[0].cRange())
	assert.Equal(t, "label", all[1].label)
	assert.EqualValues(t, 100, all[1].definitions["n"].integer)
	assert.Equal(t, rt.Plan{Dims: 2, Global: [3]int{100, 200}}, all[1].cRange())
}

func TestMistakesInWorkloads(t *testing.T) {
	for text, want := range map[string]string{
		"sizes large":           "w.txt:1: there is no size small",
		"sizes small\nn = 1; 2": "w.txt:2: there are 2 alternatives, but 1 sizes",
		"\tn = 1":               "needs a kernel above it",
		"grope 8":               "and not with grope",
		"a = zeros n":           "no earlier line makes n an integer",
		"a = random 8, 5, 5":    "a low limit, and a higher one",
		"global 1, 0":           "not one to three positive sizes",
		"file a.cl\nkernel k":   "kernel k: it needs a global line",
		"file a.cl\nglobal 4\ngroup 2, 2\nkernel k": "its global size is 1-D, but its group is 2-D",
	} {
		_, err := readText(t, text, "small")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestEveryBuiltInSizeCanBeRead(t *testing.T) {
	for _, size := range []string{"tiny", "small", "large", "uneven"} {
		_, err := readWorkloads(builtIn, size)
		assert.NoError(t, err, size)
	}
}
