package safety_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// requireBuilds compares the names of the builds that ran with those that name their values, or on
// a driver that gets no constants, with the plain ones.
func requireBuilds(t *testing.T, q *rt.Queue, ran, specialized []string, plain ...string) {
	t.Helper()
	if isToldNoMore(q) {
		require.Equal(t, plain, ran)
	} else {
		require.Equal(t, specialized, ran)
	}
}

func TestEachKindOfIntegerIsSpecialized(t *testing.T) {
	q, builds := openNamingBuilds(t)
	k := load(t, `typedef enum { LOW, HIGH } level;
//clbindgen:specialize c, us, i
//clbindgen:specialize l, ul, e
kernel void k(global long *out, const char c, ushort us, int i, long l, ulong ul, level e) {
#pragma OPENCL FP_CONTRACT OFF
    int *p = &i;
    *p += 2, us++;
    out[0] = c, out[1] = us, out[2] = i, out[3] = l, out[4] = ul >> 1, out[5] = e, out[6] = sizeof(c) + sizeof(us);
}`).Kernel("k")
	out := upload(t, q, make([]int64, 7))
	c, us, i, l, ul, e := int8(-3), uint16(math.MaxUint16), int32(math.MinInt32), int64(math.MinInt64), uint64(math.MaxUint64), int32(1)
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out),
		rt.ValueArg(&c), rt.ValueArg(&us), rt.ValueArg(&i), rt.ValueArg(&l), rt.ValueArg(&ul), rt.ValueArg(&e)))
	require.Equal(t, []int64{-3, 0, math.MinInt32 + 2, math.MinInt64, math.MaxInt64, 1, 3}, download(t, q, out))
	requireBuilds(t, q, builds(), []string{"c=-3, us=65535, i=-2147483648, l=-9223372036854775808, ul=18446744073709551615, e=1"}, "usual")
}

func TestSpecializedBuildsKeepTheirChecks(t *testing.T) {
	q, builds := openNamingBuilds(t)
	k := load(t, `//clbindgen:specialize at
kernel void k(global int *restrict a, global const int *on, int at) { if (*on) a[at] = *on; a[0] += *on; }`).Kernel("k")
	a, one := upload(t, q, []int32{1, 0}), upload(t, q, []int32{1})
	launch := func(on *rt.Buffer[int32], at int32) {
		require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(a), rt.BufferArg(on), rt.ValueArg(&at)))
	}
	launch(one, 1)
	launch(a, 1)
	require.Equal(t, []int32{4, 2}, download(t, q, a))
	requireBuilds(t, q, builds(), []string{"at=1", "in place; at=1"}, "usual", "in place")
	launch(one, 9)
	_, err := rt.Download(q, a)
	require.ErrorContains(t, err, "write a[9]")
	requireBuilds(t, q, builds(), []string{"at=9; checks a"}, "checks a")
}

// A compiler works out at once what it can, and may round that otherwise than the device would.
const specializedKernelText = `
float ratio(int a, int b) { return a / (float)(b * b + 3); }
float wave(float x) { return sin(x); }
//clbindgen:specialize n, m
kernel void k(global float *out, global const float *in, int n, uint m) {
    int i = get_global_id(0), j = n + 2;
    float s = in[i], t = 0.3f;
%s    out[i] = s + t;
}
`

// specializedKernel writes a random kernel that computes with its specialized integers.
type specializedKernel struct{ randomKernel }

func (g *specializedKernel) integer() string {
	if g.inLoop && g.IntN(2) == 0 {
		return g.pick("k", "(k * k)", "(k - n)")
	}
	return g.pick("n", "(int)m", "j", "(n * 3)", "(i % n)", "(int)(i / m)", "min(n, 4)")
}

func (g *specializedKernel) value(depth int) string {
	x := g.integer()
	if depth == 0 {
		return g.pick("s", "t", "0.37f", "in["+x+" & 63]", "(float)"+x, "(0.1f * "+x+")", "convert_float("+x+")", "ratio("+x+", n)",
			"(n > 3 ? 0.7f : 1.9f)", "pown(1.1f, "+x+" & 7)")
	}
	a, b := g.value(depth-1), g.value(g.IntN(depth))
	return g.pick(a+" * "+b, "("+a+" + "+b+")", "("+a+" / (fabs("+b+") + 3))", "("+a+" / ("+x+" + 99))",
		"exp(-fabs("+a+"))", "wave("+a+")", "sqrt(fabs("+a+"))", "log(fabs("+a+") + 1)", "native_cos("+a+")")
}

func (g *specializedKernel) statement() string {
	switch kind := g.IntN(6); {
	case kind == 0 && !g.inLoop:
		return g.loop(g.pick("n", "m", "3"), g.statement)
	case kind == 1:
		return "if (" + g.integer() + " & 1) " + g.statement()
	case kind == 2 && !g.inLoop:
		return "j += " + g.integer() + ";"
	}
	return g.pick("s", "t") + g.pick(" = ", " += ", " += ") + g.value(1+g.IntN(2)) + ";"
}

func TestSpecializingChangesNoBits(t *testing.T) {
	q := open(t)
	in := upload(t, q, sines(floatItems))
	for seed := range kernelCount(t, 4) {
		g := &specializedKernel{randomKernel{Rand: rand.New(rand.NewPCG(uint64(seed), 9))}}
		var body strings.Builder
		for range 3 + g.IntN(4) {
			body.WriteString("    " + g.statement() + "\n")
		}
		text, n, m := fmt.Sprintf(specializedKernelText, &body), 1+g.Int32N(7), 1+g.Uint32N(7)
		run := func(text string) []uint32 {
			out := upload(t, q, make([]float32, floatItems))
			k := load(t, text).Kernel("k")
			require.NoError(t, k.Launch(q.Over(floatItems).Group(floatItems), rt.BufferArg(out), rt.BufferArg(in), rt.ValueArg(&n), rt.ValueArg(&m)))
			return bitsOf(download(t, q, out))
		}
		want := run(asWritten(strings.Replace(text, "//clbindgen:specialize n, m", "", 1)))
		assert.True(t, slices.Equal(want, run(text)), "seed %d gives other bits with n=%d and m=%d:\n%s", seed, n, m, &body)
	}
}
