package safety_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt"
)

// longRows is the most rounds that a loop of a longKernel has.
const longRows = 700

// longKernel writes a random kernel with long loops. Each work-item keeps to its own column.
type longKernel struct{ randomKernel }

func (g *longKernel) element(buffers ...string) string {
	return g.pick(buffers...) + "[" + g.pick("k", "k", "k", "(k + 1)", "0") + " * width + i]"
}

func (g *longKernel) statement() string {
	x, y := g.element("a", "c", "c"), g.element("b", "c")
	value := g.pick(x, x+" * "+y, "0.7f * "+x+" - "+y, "fmin(s, "+x+")", "("+x+" > 0 ? s : "+y+")", "("+x+" - "+y+") * "+y)
	return g.pick("", "", "if (k % 3) ") + g.pick("s", "s", g.element("a", "b")) + g.pick(" = ", " += ", " -= ") + value + ";"
}

func (g *longKernel) text() string {
	var body strings.Builder
	for range 1 + g.IntN(2) {
		header := g.pick(
			"int k = 0; k < rows; k++", "uint k = 1; k < rows; ++k", "size_t k = i & 1; k < rows; k += 3", "long k = 0; k <= rows - 2; k += 2",
			"k = 2; k < rows; k++", "; k < rows; k++", "int k = 0; k < 600; k++",
		)
		fmt.Fprintf(&body, "for (%s)\n%s\n", header, g.pick(g.statement(), "{"+g.statement()+"\n"+g.statement()+"}"))
	}
	return `kernel void k(global float *a, global float *b, global const float *c, int width, int rows) {
		int i = get_global_id(0), k = 0;
		if (i >= width) return;
		float s = 0.3f;` + body.String() + "a[i] = s; b[i] = k; }"
}

// Only some drivers run unrolled builds, so this also gives the text of one to the driver itself.
func TestUnrollingChangesNoBits(t *testing.T) {
	const width = 3
	q, unrolledCount := open(t), 0
	for seed := range kernelCount(t, 4) {
		random := rand.New(rand.NewPCG(uint64(seed), 11))
		text := (&longKernel{randomKernel{Rand: random}}).text()
		read, err := device.Read(reading.Input{Text: text, Unrolls: true, Place: func(int) reading.Place { return reading.Place{} }})
		require.NoError(t, err)
		if read.Facts().Kernel("k").Unrollable == nil {
			continue
		}
		unrolledCount++
		unrolled := read.Kernel(reading.KernelBuild{Name: "k", Unrolled: true}).Source
		written, rewritten := load(t, asWritten(text)), []*rt.Program{load(t, text), load(t, asWritten(unrolled))}
		numbers := make([]float32, (longRows+1)*width)
		for i := range numbers {
			numbers[i] = random.Float32() - 0.5
		}
		bits := func(p *rt.Program, rows int32) []uint32 {
			a, b, c, width := upload(t, q, numbers), upload(t, q, numbers), upload(t, q, numbers), int32(width)
			args := []rt.Arg{rt.BufferArg(a), rt.BufferArg(b), rt.BufferArg(c), rt.ValueArg(&width), rt.ValueArg(&rows)}
			require.NoError(t, p.Kernel("k").Launch(q.Over(4).Group(4), args...))
			return bitsOf(append(download(t, q, a), download(t, q, b)...))
		}
		for _, rows := range []int32{0, 63, 64, 65, 129, 191, 512, longRows} {
			want := bits(written, rows)
			for _, p := range rewritten {
				assert.True(t, slices.Equal(want, bits(p, rows)), "seed %d gives other bits with %d rows:\n%s", seed, rows, text)
			}
		}
	}
	require.NotZero(t, unrolledCount)
	t.Log(unrolledCount, "kernels were unrolled")
}

func TestOnlyASmallLaunchWithALongLoopIsUnrolled(t *testing.T) {
	q, builds := openNamingBuilds(t)
	k := load(t, `kernel void k(global int *sums, global const int *terms, int n, int rounds) {
		int i = get_global_id(0);
		if (i >= n) return;
		sums[i] = 0;
		for (int k = 0; k < rounds; k++) sums[i] += terms[k];
	}`).Kernel("k")
	unrolled, many := "usual", int32(40)
	if onPlatform(q, "NVIDIA") {
		unrolled, many = "unrolled", 1<<20
	}
	terms := upload(t, q, slices.Repeat([]int32{3}, 600))
	for _, c := range []struct {
		n, rounds int32
		build     string
	}{{16, 255, "usual"}, {16, 600, unrolled}, {many, 600, "usual"}, {64, 256, unrolled}} {
		sums := upload(t, q, make([]int32, c.n))
		require.NoError(t, k.Launch(q.Over(int(c.n)), rt.BufferArg(sums), rt.BufferArg(terms), rt.ValueArg(&c.n), rt.ValueArg(&c.rounds)))
		assert.Equal(t, slices.Repeat([]int32{3 * c.rounds}, int(c.n)), download(t, q, sums))
		assert.Equal(t, []string{c.build}, builds())
	}
}
