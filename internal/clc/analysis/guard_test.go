package analysis

import (
	"fmt"
	"math/bits"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

func guardCases(t testing.TB, file string) map[string]string {
	return clctest.GuardCases(t, "testdata/guard/"+file+".txtar")
}

// guardOf describes the guard of kernel k: each bound's parameter, and the number
// of bits in its MaxID.
func guardOf(t *testing.T, source string, options ...string) string {
	p := analyze(t, source, options...)
	for _, k := range clctest.Bindable(p.Program) {
		if k.Name == "k" {
			var bounds []string
			for _, b := range p.Guard(k) {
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
