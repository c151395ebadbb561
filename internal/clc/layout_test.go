package clc_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

var update = flag.Bool("update", false, "rewrite the expected layouts")

func describe(t *clc.Type) string {
	text := fmt.Sprintf("%s size=%d align=%d", t, t.Size, t.Align)
	if t.Kind == clc.Enum {
		text += fmt.Sprintf(" of %s", t.Elem)
	}
	for _, f := range t.Fields {
		text += fmt.Sprintf(" %s:%s@%d", f.Name, f.Type, f.Offset)
	}
	return text
}

// The expected layouts are clang 15's for spir64. TestLayoutsOnDevice has a
// driver's compiler confirm them.
func TestLayouts(t *testing.T) {
	files, err := filepath.Glob("testdata/layout/*.cl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		p, err := clc.Parse(clc.Config{}, file)
		require.NoError(t, err)
		var got strings.Builder
		for _, k := range p.Kernels {
			require.Nil(t, k.Err)
			fmt.Fprintf(&got, "%s %v\n", k.Name, k.ReqdGroup)
			for _, a := range k.Params {
				fmt.Fprintf(&got, "\t%s: %s pointer=%t const=%t %s %s\n", a.Name, a.Space, a.Pointer, a.Const, a.Access, describe(a.Type))
			}
		}
		golden := strings.TrimSuffix(file, ".cl") + ".txt"
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(got.String()), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		require.Equal(t, string(want), got.String())
	}
}

func TestVersion2Types(t *testing.T) {
	p := clctest.MustParse(t, `kernel void k(global atomic_int *a, local atomic_ulong *b, read_write image2d_depth_t c, global uintptr_t *d) {}`, "-cl-std=CL2.0")
	var got []string
	for _, a := range p.Kernels[0].Params {
		got = append(got, a.Access.String()+" "+a.Type.String())
	}
	require.Equal(t, []string{"none int", "none ulong", "read_write image2d_depth_t", "none ulong"}, got)
}

func TestTypeIdentity(t *testing.T) {
	p := clctest.MustParse(t, `struct s; kernel void early(global struct s *a) {}
		typedef struct s { int x; } first; typedef first second; typedef second wide __attribute__((aligned(16)));
		kernel void late(first a, global const second *b, global wide *c) {}`)
	s, late := p.Kernels[0].Params[0].Type, p.Kernels[1].Params
	require.Equal(t, "first size=4 align=4 x:int@0", describe(s))
	require.Same(t, s, late[0].Type)
	require.Same(t, s, late[1].Type)
	require.Equal(t, "wide size=4 align=16 x:int@0", describe(late[2].Type))
}

func TestUnsupportedDeclarationsAreSkipped(t *testing.T) {
	for _, odd := range []string{
		"struct s { int a : 3; mystery b; int c[UNKNOWN]; };",
		"typedef mystery alias; typedef int huge[1 << 30][1 << 30];",
		"enum { A = f(1), B };",
		"VENDOR_INLINE float helper(mystery x) { return x @ 1; }",
		"MACRO(a, b);",
		"int old(a, b) int a, b; { return a; }",
		"int (^block)(int) = ^(int x) { return x; };",
		"constant struct { int a; } list[] = {[2] = {.a = 1}}, one = {1};",
		"_Static_assert(sizeof(int) == 4, \"\");;",
		"void helper(pipe int p, ...) __attribute__((anything(1, (2))));",
		"typedef float odd __attribute__((ext_vector_type(5), mode(DI)));",
		"template <typename T> T twice(T x) { return x + x; }",
		"int " + strings.Repeat("(", 1000) + "deep" + strings.Repeat(")", 1000) + ";",
	} {
		p := clctest.MustParse(t, odd+"\ntypedef short t; kernel void k(t a) {}\n"+odd)
		require.Len(t, clctest.Bindable(p), 1, odd)
		require.Equal(t, clc.Short, p.Kernels[0].Params[0].Type.Kind, odd)
	}
}
