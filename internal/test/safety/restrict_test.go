package safety_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// openNamingBuilds returns a queue, and a function that lists the builds which its launches have
// run since the last call.
func openNamingBuilds(t *testing.T) (*rt.Queue, func() []string) {
	var mu sync.Mutex
	var builds []string
	q := open(t, rt.Observe(func(s rt.Span) {
		mu.Lock()
		defer mu.Unlock()
		if s.Kind == rt.SpanLaunch {
			builds = append(builds, s.Build)
		}
	}))
	return q, func() (ran []string) {
		require.NoError(t, q.Finish(t.Context()))
		mu.Lock()
		defer mu.Unlock()
		ran, builds = builds, nil
		return ran
	}
}

// isToldNoMore reports a driver on which builds get neither restrict nor constants.
func isToldNoMore(q *rt.Queue) bool { return onPlatform(q, "Intel") }

// asWritten marks each kernel of a text as unchecked, so that it is built as a C program would build it.
func asWritten(text string) string {
	return strings.ReplaceAll(text, "kernel void", "\n//clbindgen:unchecked\nkernel void")
}

// The buffers of an overlapKernel are rows, and each work-item keeps to its own column. So they can
// overlap by any number of rows with no race. A row is long enough to start a view on any device.
const (
	columns    = 256
	bufferRows = 4
)

// overlapKernel writes a random kernel whose results depend on how its three buffers overlap.
type overlapKernel struct{ randomKernel }

const overlapKernelText = `
void add_to(global float *RESTRICT to, global const float *RESTRICT from) { *to += *from; *to *= *from; }
kernel void k(global float *RESTRICT a, global float *RESTRICT b, global const float *RESTRICT c, int width, int rows) {
    int i = get_global_id(0);
    if (i >= width) return;
    float s = 0.3f;
%s    a[i] += s;
}
`

func (g *overlapKernel) element(buffers ...string) string {
	row := fmt.Sprint(g.IntN(bufferRows))
	if g.inLoop && g.IntN(2) == 0 {
		row = "k"
	}
	return g.pick(buffers...) + "[" + row + " * width + i]"
}

func (g *overlapKernel) value() string {
	x, y := g.element("a", "b", "c"), g.element("a", "b", "c")
	return g.pick(x, x+" * "+y, x+" * s", "0.7f * "+x+" - "+y, "("+x+" > 0 ? s : "+y+")")
}

func (g *overlapKernel) statement() string {
	switch kind := g.IntN(8); {
	case kind < 2 && !g.inLoop:
		return g.loop("rows", g.statement)
	case kind == 2:
		return "if (i % 3) " + g.statement()
	case kind == 3:
		return "add_to(&" + g.element("a") + ", &" + g.element("b", "c") + ");"
	}
	return g.pick("s", g.element("a", "b"), g.element("a", "b")) + g.pick(" = ", " += ", " -= ") + g.value() + ";"
}

func (g *overlapKernel) text() string {
	var body strings.Builder
	for range 3 + g.IntN(5) {
		body.WriteString("    " + g.statement() + "\n")
	}
	return fmt.Sprintf(overlapKernelText, &body)
}

// overlaps lists the first rows of a, b and c in one arena.
var overlaps = [][3]int{
	{0, 4, 8}, {8, 4, 0}, // apart
	{0, 0, 8}, {0, 4, 0}, {0, 4, 4}, {0, 0, 0}, // the same
	{0, 1, 8}, {3, 0, 8}, {0, 4, 2}, {2, 8, 0}, {0, 1, 2}, {2, 1, 0}, // in part
}

// trickyBodies give other results on NVIDIA if all their pointers say restrict.
var trickyBodies = []string{
	// It reads an old value of a.
	"a[i] -= s * b[i]; b[i] = b[i] > 0 ? a[i] : c[i];",
	"for (int k = 0; k < rows; k++) { a[k * width + i] += 1; b[k * width + i] = b[i] > 0 ? a[k * width + i] : c[i]; }",
	// It may fuse other products with the sums.
	"for (int k = 0; k < rows; k++) add_to(&a[i], &b[i]);",
	"for (int k = 0; k < rows; k++) b[k * width + i] -= c[i] * a[i] / c[width + i];",
	"b[i] *= s; a[i] = c[i]; b[i] -= c[width + i];",
}

var restrictedParam = regexp.MustCompile(`RESTRICT ([abc],)`)

func TestRestrictChangesNoBits(t *testing.T) {
	q, builds := openNamingBuilds(t)
	count := kernelCount(t, 4)
	for seed := range count + len(trickyBodies) {
		random := rand.New(rand.NewPCG(uint64(seed), 7))
		text := (&overlapKernel{randomKernel{Rand: random}}).text()
		usersOwn := "-DRESTRICT=" + []string{"", "restrict"}[seed%2]
		if seed >= count {
			text, usersOwn = fmt.Sprintf(overlapKernelText, trickyBodies[seed-count]), "-DRESTRICT="
		}
		rewritten := load(t, text, usersOwn).Kernel("k")
		apart := []*rt.Kernel{load(t, asWritten(text), usersOwn).Kernel("k")}
		inPlace := []*rt.Kernel{load(t, asWritten(text), "-DRESTRICT=").Kernel("k")}
		if onPlatform(q, "NVIDIA") && seed%2 == 1 { // The user's own is taken from parameters where it could give an old value.
			apart = append(apart, load(t, asWritten(restrictedParam.ReplaceAllString(text, "$1")), usersOwn).Kernel("k"))
		}
		numbers := make([]float32, 3*bufferRows*columns)
		for i := range numbers {
			numbers[i] = 2*random.Float32() - 1
		}
		for _, rows := range overlaps {
			// The user's own restrict may change the bits, and stays where the buffers allow it.
			got := bitsInArena(t, q, rewritten, numbers, rows)
			build, references := builds(), apart
			if strings.HasPrefix(build[len(build)-1], "in place") {
				references = inPlace
			}
			isSame := slices.ContainsFunc(references, func(k *rt.Kernel) bool { return slices.Equal(bitsInArena(t, q, k, numbers, rows), got) })
			assert.True(t, isSame, "seed %d gives other bits with buffers at rows %v:\n%s", seed, rows, text)
		}
	}
}

// From C, NVIDIA can give an old value of out[i] in these.
func TestUsersRestrictGivesNoOldValue(t *testing.T) {
	const (
		body  = "int i = get_global_id(0); if (i >= n) return; out[i] += 5 * chosen[i]; chosen[i] = chosen[i] > 0 ? out[i] : in[i];"
		plain = "(global int *out, global int *chosen, global const int *in, int n)"
	)
	restricted := strings.ReplaceAll(plain, "*", "*restrict ")
	q := open(t)
	for name, text := range map[string]string{
		"parameters": "kernel void k" + restricted + "{" + body + "}",
		"input only": "kernel void k(global int *out, global int *chosen, global const int in[restrict], int n) {" + body + "}",
		"typedef":    "typedef global int *restrict ints; kernel void k(ints out, ints chosen, ints in, int n) {" + body + "}",
		"helper":     "void f" + restricted + "{" + body + "} kernel void k" + plain + "{ f(out, chosen, in, n); }",
		"dead store": "kernel void k(global int *restrict out, global int *restrict chosen, global int *restrict in, int n) {" +
			body + "if (i >= n) in[i] = 0; }",
	} {
		out, in := upload(t, q, slices.Repeat([]int32{1}, columns)), upload(t, q, slices.Repeat([]int32{2}, columns))
		chosen, n := upload(t, q, slices.Repeat([]int32{0, 1}, columns/2)), int32(columns)
		require.NoError(t, load(t, text).Kernel("k").Launch(q.Over(columns), rt.BufferArg(out), rt.BufferArg(chosen), rt.BufferArg(in), rt.ValueArg(&n)))
		assert.Equal(t, slices.Repeat([]int32{2, 6}, columns/2), download(t, q, chosen), name)
	}
}

func bitsInArena(t *testing.T, q *rt.Queue, k *rt.Kernel, numbers []float32, firstRows [3]int) []uint32 {
	arena := upload(t, q, numbers)
	var args []rt.Arg
	for _, row := range firstRows {
		args = append(args, rt.BufferArg(keep(arena.Sub(row*columns, bufferRows*columns))(t)))
	}
	width, rows := int32(columns), int32(bufferRows)
	require.NoError(t, k.Launch(q.Over(columns), append(args, rt.ValueArg(&width), rt.ValueArg(&rows))...))
	return bitsOf(download(t, q, arena))
}

// With restrict, a compiler keeps *step in a register. In place, the sum doubles in each round.
const repeatedSum = `kernel void k(global int *RESTRICT sum, global const int *RESTRICT step, global const int *more, int rounds) {
    for (int k = 0; k < rounds; k++) *sum += *step + *more;
}`

func TestOnlyALaunchInPlaceRunsAnotherBuild(t *testing.T) {
	for _, usersOwn := range []string{"", "restrict"} {
		q, builds := openNamingBuilds(t)
		k := load(t, repeatedSum, "-DRESTRICT="+usersOwn).Kernel("k")
		arena, zero := upload(t, q, make([]int32, 2*columns)), upload(t, q, []int32{0})
		inPlace := "in place"
		if usersOwn == "" && isToldNoMore(q) {
			inPlace = "usual"
		}
		first, second := keep(arena.Sub(0, columns))(t), keep(arena.Sub(columns, columns))(t)
		handle, err := arena.Export()
		require.NoError(t, err)
		imported := keep(rt.ImportBuffer[int32](q, handle))(t)
		require.NoError(t, handle.Release())
		for _, c := range []struct {
			sum, step, more *rt.Buffer[int32]
			want            int32
			build           string
		}{
			{first, second, zero, 6, "usual"},
			{first, first, zero, 32, inPlace},
			{first, second, second, 11, "usual"},
			{first, arena, zero, 32, inPlace},
			{arena, imported, zero, 32, inPlace},
			{first, second, zero, 6, "usual"},
		} {
			require.NoError(t, arena.Fill(q, 1))
			rounds := int32(5)
			require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(c.sum), rt.BufferArg(c.step), rt.BufferArg(c.more), rt.ValueArg(&rounds)))
			require.Equal(t, c.want, download(t, q, arena)[0])
			require.Equal(t, []string{c.build}, builds())
		}
	}
}

// Buffers that are only read may be the same under restrict, and a kernel may ask whether they are.
func TestRestrictLeavesEqualPointersEqual(t *testing.T) {
	q := openStrict(t)
	k := load(t, "kernel void k(global int *out, global const int *a, global const int *b) { *out = (a == b) + *a + *b; }").Kernel("k")
	out, in := upload(t, q, []int32{0}), upload(t, q, []int32{10})
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(out), rt.BufferArg(in), rt.BufferArg(in)))
	require.Equal(t, []int32{21}, download(t, q, out))
}

// Under restrict, a compiler may take it that a barrier leaves a buffer alone.
func TestWorkItemsStillTalkThroughMemory(t *testing.T) {
	q := openStrict(t)
	k := load(t, `void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
kernel void k(global int *out, global int *mail) {
    int i = get_global_id(0);
    for (int round = 0; round < 3; round++) {
        out[i] += mail[0];
        wait();
        if (i == round) mail[0] += 10;
        wait();
    }
}`).Kernel("k")
	out, mail := upload(t, q, make([]int32, 4)), upload(t, q, []int32{1})
	require.NoError(t, k.Launch(q.Over(4).Group(4), rt.BufferArg(out), rt.BufferArg(mail)))
	require.Equal(t, []int32{33, 33, 33, 33}, download(t, q, out))
}

func TestEachWayToDeclareAPointerBuilds(t *testing.T) {
	q := openStrict(t)
	program := load(t, `typedef global int *pointer;
typedef int row[2];
kernel void k(global int a[], const pointer b, global const int (*c)[2], global row d, global int *(e), global int *const f, global int g[1][2]);
kernel void k(global int a[], const pointer b, global const int (*c)[2], global row d, global int *(e), global int *const f, global int g[1][2]) {
    *a = *b + **c + *d + *e + *f + **g;
}`)
	out, in := upload(t, q, []int32{0}), rt.BufferArg(upload(t, q, []int32{1, 1}))
	require.NoError(t, program.Kernel("k").Launch(q.Over(1), rt.BufferArg(out), in, in, in, in, in, in))
	require.Equal(t, []int32{6}, download(t, q, out))
}
