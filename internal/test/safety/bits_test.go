package safety_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// floatKernel writes the body of a random kernel that is correct, and that no launch can be
// proved to be, since every index has a part that comes from memory.
type floatKernel struct {
	randomKernel
	// hasCalled is set once the statement has a call with an effect, as C allows any order of two.
	hasCalled bool
}

const (
	floatItems, floatsPerItem = 64, 16

	floatHelpers = `
float weight(float x) { return x * 0.37f; }
float fetch(global const float *p, int i) { return p[i]; }
float bump(global float *p) { return *p += 0.3f; }
`
	floatKernelText = `kernel void k(global float *out, global const float *in, constant float *table, global const int *at) {
    local float shared[64 * 4];
    int i = get_global_id(0), zero = at[0], rounds = at[1];
    global float *mine = out + 16 * i + zero;
    volatile global const float *fresh = in + zero;
    global const float *walker = in + i + zero;
    local float *near = shared + 4 * i + zero;
    float own[4] = {0.1f, 0.7f, 1.3f, -0.9f}, s = 0.3f * i, t = in[i + zero], u = 1.1f;
    for (int k = 0; k < 4; k++) near[k] = 0.2f * k + t;
%s    mine[13] = s, mine[14] = t, mine[15] = u + own[zero + 1] + near[1];
}
`
)

func (g *floatKernel) index(limit int) string {
	if g.inLoop && g.IntN(2) == 0 {
		return "zero + k"
	}
	return fmt.Sprintf("zero + %d", g.IntN(limit))
}

// place returns what can be written. It is never mine[12], which is for bump.
func (g *floatKernel) place() string {
	return g.pick("s", "t", "u", "mine["+g.index(12)+"]", "mine["+g.index(12)+"]", "own["+g.index(4)+"]", "near["+g.index(4)+"]")
}

func (g *floatKernel) leaf() string {
	i := "i + " + g.index(8)
	if !g.hasCalled && g.IntN(8) == 0 {
		g.hasCalled = true
		return g.pick("*walker++", "bump(mine + 12)")
	}
	return g.pick(g.place(), g.place(), g.place(), "0.37f", "in["+i+"]", "in["+i+"]", "table["+i+"]", "fresh["+i+"]",
		"vload4("+i+", in).y", "((global const float2 *)in)["+i+"].y", "fetch(in, "+i+")", "(float)at[2 + zero]")
}

func (g *floatKernel) value(depth int) string {
	if depth == 0 {
		return g.leaf()
	}
	a, b := g.value(depth-1), g.value(g.IntN(depth))
	return g.pick(a+" * "+b, a+" * "+b, a+" * "+b, "("+a+" + "+b+")", "("+a+" - "+b+")", "-("+a+" * "+b+")",
		"weight("+a+") * "+b, "(float)("+a+" * "+b+")", "(i & 2 ? "+a+" : "+b+")", "fmin("+a+", "+b+")")
}

func (g *floatKernel) statement() string {
	g.hasCalled = false
	switch kind := g.IntN(8); {
	case kind == 0 && !g.inLoop:
		return g.loop(g.pick("rounds", "at[1]", "3"), g.statement)
	case kind == 1:
		return "if (i % 3) " + g.statement()
	case kind == 2:
		return "((global float2 *)mine)[" + g.index(6) + "] += (float2)(" + g.leaf() + ", 0.3f) * " + g.leaf() + ";"
	}
	return g.place() + g.pick(" = ", " += ", " += ", " -= ") + g.value(1+g.IntN(2)) + ";"
}

func (g *floatKernel) body() string {
	var b strings.Builder
	for range 2 + g.IntN(5) {
		b.WriteString("    " + g.statement() + "\n")
	}
	return b.String()
}

// kernelCount returns how many random kernels a test tries. Set CLBINDGEN_TEST_KERNELS for more.
func kernelCount(t *testing.T, usual int) int {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("CLBINDGEN_TEST_KERNELS"), strconv.Itoa(usual)))
	require.NoError(t, err)
	return count
}

// The ways to build leave out -cl-fast-relaxed-math, under which a compiler reorders sums by the code
// around them. NVIDIA's compiler fuses a few kernels otherwise with checks: about 3 in 100, and 8 with
// -cl-mad-enable.
func TestChecksChangeNoBits(t *testing.T) {
	q := openStrict(t)
	for way, c := range []struct{ name, pragma, option string }{
		{name: "default"},
		{name: "no contraction", pragma: "#pragma OPENCL FP_CONTRACT OFF\n"},
		{name: "mad", option: "-cl-mad-enable"},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range kernelCount(t, 2) {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(way)))
				body := (&floatKernel{randomKernel: randomKernel{Rand: random}}).body()
				text := c.pragma + floatHelpers + fmt.Sprintf(floatKernelText, body)
				unchecked := strings.Replace(text, "kernel void", "//clbindgen:unchecked\nkernel void", 1)
				numbers := make([]float32, floatItems*floatsPerItem)
				for i := range numbers {
					numbers[i] = 3*random.Float32() - 1.5
				}
				got, want := floatBits(t, q, text, c.option, numbers), floatBits(t, q, unchecked, c.option, numbers)
				assert.True(t, slices.Equal(want, got), "seed %d gives other bits with checks:\n%s", seed, body)
			}
		})
	}
}

func floatBits(t *testing.T, q *rt.Queue, text, option string, numbers []float32) []uint32 {
	out, in, at := upload(t, q, numbers), upload(t, q, numbers), upload(t, q, []int32{0, 4, 3})
	k := load(t, text, strings.Fields(option)...).Kernel("k")
	require.NoError(t, k.Launch(q.Over(floatItems).Group(floatItems), rt.BufferArg(out), rt.BufferArg(in), rt.BufferArg(in), rt.BufferArg(at)))
	return bitsOf(download(t, q, out))
}

func bitsOf(numbers []float32) (bits []uint32) {
	for _, v := range numbers {
		if v != v {
			v = float32(math.NaN()) // A compiler may give any of them.
		}
		bits = append(bits, math.Float32bits(v))
	}
	return bits
}

// NVIDIA's compiler fuses these products with their sums, unless a branch comes between them.
func TestChecksKeepAProductWithItsSum(t *testing.T) {
	q := openStrict(t)
	for name, sum := range map[string]string{
		"read":         "float sum = product + in[i + zero + 2];",
		"vector read":  "float sum = product + vload2(i + zero, in).y;",
		"private read": "float sum = product + own[zero + (i & 1)];",
		"write":        "out[64 + i + zero] = 1; float sum = product + 0.7f;",
	} {
		t.Run(name, func(t *testing.T) {
			text := `kernel void k(global float *out, global const float *in, constant float *table, global const int *at) {
    int i = get_global_id(0), zero = at[0];
    float own[2] = {0.1f, 0.7f}, product = in[i] * in[i + 1];
    ` + sum + `
    out[i] = sum;
}`
			numbers := sines(4 * floatItems)
			require.Equal(t, floatBits(t, q, "//clbindgen:unchecked\n"+text, "", numbers), floatBits(t, q, text, "", numbers))
		})
	}
}

func sines(count int) []float32 {
	numbers := make([]float32, count)
	for i := range numbers {
		numbers[i] = float32(math.Sin(float64(i)))
	}
	return numbers
}

// A compiler may vectorize a loop whose count differs between work-items, and reorder its sum.
func TestChecksKeepTheOrderOfASum(t *testing.T) {
	const text = `kernel void k(global float *out, global const float *in, constant float *weights, global const int *at) {
    int x = get_global_id(0), from = max(0, x - at[1]), to = min(64, x + at[1]);
    float sum = 0;
    for (int i = from; i < to; i++) sum += in[i] * weights[i - from];
    out[x] = sum;
}`
	numbers := sines(floatItems)
	q := openStrict(t)
	require.Equal(t, floatBits(t, q, "//clbindgen:unchecked\n"+text, "", numbers), floatBits(t, q, text, "", numbers))
}
