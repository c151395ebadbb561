package clc

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

var guardWords = strings.NewReplacer(
	"KERNEL", "kernel void k(global float *a, int n, int m, ulong big)",
	" ID", " int i = get_global_id(0);",
	" LOOP", " for (int i = get_global_id(0); i < n; i += get_global_size(0))",
)

// guardCases returns the programs in an archive of testdata/guard, by name.
func guardCases(t testing.TB, file string) map[string]string {
	archive, err := txtar.ParseFile("testdata/guard/" + file + ".txtar")
	require.NoError(t, err)
	cases := map[string]string{}
	for _, f := range archive.Files {
		cases[f.Name] = guardWords.Replace(string(f.Data)) + "-- sync.h --\nbarrier(0);\n"
	}
	return cases
}

// guardOf describes the guard of kernel k: each bound's parameter, and the number
// of bits in its MaxID.
func guardOf(t *testing.T, source string, options ...string) string {
	for _, k := range bindable(mustParse(t, source, options...)) {
		if k.Name == "k" {
			var bounds []string
			for _, b := range k.Guard {
				require.Zero(t, b.MaxID&(b.MaxID+1))
				bounds = append(bounds, fmt.Sprintf("%s/%d", k.Params[b.Param].Name, bits.Len64(b.MaxID)))
			}
			return strings.Join(bounds, " ")
		}
	}
	require.Fail(t, "no kernel k", source)
	return ""
}

func TestGuardProved(t *testing.T) {
	for name, source := range guardCases(t, "proved") {
		_, want, _ := strings.Cut(name, ": ")
		assert.Equal(t, want, guardOf(t, source), name)
	}
}

func TestGuardExact(t *testing.T) {
	for name, source := range guardCases(t, "exact") {
		assert.Equal(t, "n/0", guardOf(t, source), name)
	}
}

func TestGuardExactInEveryDimension(t *testing.T) {
	const source = `__attribute__((weak)) void hook(void) {}
		kernel void k(int w, int h) { if (get_global_id(0) < w && get_global_id(1) < h) hook(); }`
	assert.Equal(t, "w/0 h/0", guardOf(t, source))
}

// An option at run time can undefine the macro, which leaves the function.
func TestGuardExactWithOption(t *testing.T) {
	const source = `#ifndef count
		int count(int x) { return get_global_size(0); }
		#endif
		kernel void k(global int *a, int n) { if (get_global_id(0) < n) a[0] = count(n); }`
	assert.Equal(t, "n/0", guardOf(t, source, "-Dcount(x)=x"))
}

func TestGuardDoubted(t *testing.T) {
	for name, source := range guardCases(t, "doubted") {
		assert.Empty(t, guardOf(t, source), name)
	}
}

// Options can be replaced at run time, so a proof must not rely on their values.
func TestGuardWithOptions(t *testing.T) {
	const source = "kernel void k(global T *a, int n) { INDEX i = get_global_id(0); if (i < n) a[i] *= (T)FACTOR; }"
	assert.Equal(t, "n/31", guardOf(t, "#define INDEX int\n"+source, "-DT=int", "-DFACTOR=2"))
	assert.Empty(t, guardOf(t, source, "-DINDEX=int", "-DT=int", "-DFACTOR=2"))
}
