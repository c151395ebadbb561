package clc_test

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// treeOf returns the tree of a function of the program.
func treeOf(t testing.TB, p *clc.Program, name string) *syntax.Function {
	t.Helper()
	f := p.Parser.Functions[p.Parser.Set.Intern(name)]
	require.NotNil(t, f)
	return p.Parser.Body(f)
}

// prelude declares what the cases of TestTrees and TestTypes use.
const prelude = `
typedef struct { char tag; union { int whole; short half_[2]; }; float4 v; } item;
enum color { red, green = 5 };
constant uchar three = 3;
constant int table[] = {[3] = 1};
long twice(long x) { return 2 * x; }
int linked(char c);
__attribute__((overloadable)) int pick(int x) { return 1; }
__attribute__((overloadable)) float pick(float x) { return 2; }
`

const testHeader = `short f(bool b, char c, uchar uc, short s, int i, uint u, long l, size_t z, float x, double d,
	uchar4 uc4, int4 i4, float3 f3, float4 f4, double2 d2, global float *gf, global uint *gu, global half *gh,
	global item *it, local int li[4], image2d_t im, image3d_t im3, image2d_depth_t depth, sampler_t sampler)`

// parseBody reads statements as the body of a function.
func parseBody(t testing.TB, statements string) (*clc.Program, *syntax.Block) {
	t.Helper()
	p := clctest.MustParse(t, prelude+testHeader+"{"+statements+"}")
	f := treeOf(t, p, "f")
	requireSoundTree(t, f)
	return p, f.Body
}

// TestTrees checks the cases in testdata/body/trees.txt.
func TestTrees(t *testing.T) {
	for source, want := range casePairs(t, "trees") {
		t.Run(source, func(t *testing.T) {
			p, body := parseBody(t, source)
			require.Equal(t, "{"+want+"}", treePrinter{p.Parser}.print(body))
		})
	}
}

// TestTypes checks the cases in testdata/body/types.txt.
func TestTypes(t *testing.T) {
	for want, expressions := range casePairs(t, "types") {
		for source := range strings.SplitSeq(expressions, "; ") {
			_, body := parseBody(t, source+";")
			assert.Equal(t, want, body.List[0].(*syntax.ExprStmt).X.Type().String(), source)
		}
	}
}

// casePairs yields the pairs of lines in a file of testdata/body. The second line of
// a pair is indented.
func casePairs(t testing.TB, name string) iter.Seq2[string, string] {
	text, err := os.ReadFile("testdata/body/" + name + ".txt")
	require.NoError(t, err)
	return func(yield func(string, string) bool) {
		var first string
		for line := range strings.Lines(string(text)) {
			if !strings.HasPrefix(line, "\t") {
				first = strings.TrimSpace(line)
			} else if !yield(first, strings.TrimSpace(line)) {
				return
			}
		}
	}
}

func TestVariables(t *testing.T) {
	_, body := parseBody(t, "local int a[2]; int p; static constant int k = 1; int local *q; { int p = p; } p; table; &three;")
	var got []string
	var names []*syntax.Var
	syntax.Walk(body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Decl:
			names = append(names, n.Vars[0].Var)
		case *syntax.Name:
			got = append(got, fmt.Sprint(n.Var.Name, slices.Index(names, n.Var)))
			if !slices.Contains(names, n.Var) {
				names = append(names, n.Var)
			}
		}
		return true
	})
	require.Equal(t, []string{"p4", "p1", "table-1", "three-1"}, got)
	spaces := []syntax.Space{syntax.Local, syntax.Private, syntax.Constant, syntax.Private, syntax.Private, syntax.Constant, syntax.Constant}
	for i, v := range names {
		require.Equal(t, spaces[i], v.Space, v.Name)
		require.Equal(t, spaces[i] != syntax.Private, v.Shared, v.Name)
	}
}

func TestBodySeesOnlyEarlierDeclarations(t *testing.T) {
	p := clctest.MustParse(t, `typedef int word;
		void f(void) { word w = late; struct pair *p; step(0.f, 1.f); }
		typedef int word;
		enum { late = 1 };
		struct pair { int a, b; };
		int step(int x) { return x; }`)
	require.Equal(t, "{(decl w:int=<int>bad[late]) (decl p:struct*) (builtin step 0:float 1:float)}",
		treePrinter{p.Parser}.print(treeOf(t, p, "f").Body))
}

func TestBodiesLeaveTheProgramAsItWas(t *testing.T) {
	const source = `typedef const struct { int x; } item; struct later; enum { limit = 4 };
		void g(struct inner *p) {
			typedef __typeof__(*(item *)0) other; // Doc.
			struct __attribute__((packed)) later *q;
			struct later { char c; } r;
			enum { limit = 9 };
		}
		struct later { char c; int i; };
		kernel void k(global item *a, global struct later *b, int n) { if (get_global_id(0) < n) g(0); }`
	want := clctest.SnapshotOf(t, clctest.MustParse(t, source), "limit")
	p := clctest.MustParse(t, source)
	index, parts := p.Parser.Index, p.Parser.Parts()
	treeOf(t, p, "g")
	require.Equal(t, []int{index, parts}, []int{p.Parser.Index, p.Parser.Parts()})
	require.Equal(t, want, clctest.SnapshotOf(t, p, "limit"))
	require.Empty(t, p.Kernels[0].Params[1].Type.Name)
}

func TestCallsLeadToCallees(t *testing.T) {
	p := clctest.MustParse(t, `int odd(int n);
		int even(int n) { return n == 0 || odd(n - 1); }
		int odd(int n) { return n != 0 && even(n - 1); }`)
	callee := func(f *syntax.Function) (found *syntax.Function) {
		syntax.Walk(f.Body, func(n syntax.Node) bool {
			if call, ok := n.(*syntax.Call); ok {
				found = call.Func
			}
			return true
		})
		return found
	}
	even := treeOf(t, p, "even")
	require.Same(t, even, callee(callee(even)))
	require.Same(t, treeOf(t, p, "odd"), callee(even))
}
