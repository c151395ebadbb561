package safety_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// accessCase is a kernel of a file in testdata.
type accessCase struct {
	kernel string
	line   int
	finds  string
}

// readAccessCases pairs the kernels with the "finds" comments, in order.
func readAccessCases(t *testing.T, text string) (cases []accessCase) {
	kernels := regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllStringSubmatch(text, -1)
	for i, line := range strings.Split(text, "\n") {
		if _, finds, ok := strings.Cut(line, "// finds: "); ok {
			cases = append(cases, accessCase{kernels[len(cases)][1], i + 1, finds})
		}
	}
	require.Len(t, cases, len(kernels))
	return cases
}

const (
	bufferLength = 64
	// spacing keeps the buffers aligned within one arena, and far enough apart that most
	// stray accesses would land between them.
	spacing = 1024
	filler  = -7
)

// arena holds out, in and table as parts of one buffer.
type arena struct {
	q              *rt.Queue
	whole          *rt.Buffer[int32]
	before         []int32
	out, in, table *rt.Buffer[int32]
}

func newArena(t *testing.T, q *rt.Queue) *arena {
	a := &arena{q: q, before: slices.Repeat([]int32{filler}, 4*spacing)}
	for i := range bufferLength {
		a.before[spacing+i], a.before[2*spacing+i], a.before[3*spacing+i] = 0, int32(1000+i), int32(2000+i)
	}
	a.whole = upload(t, q, a.before)
	for i, part := range []**rt.Buffer[int32]{&a.out, &a.in, &a.table} {
		*part = keep(a.whole.Sub((i+1)*spacing, bufferLength))(t)
	}
	return a
}

// run returns what is in out after a launch, and the error of its download. Nothing else may change.
func (a *arena) run(t *testing.T, k *rt.Kernel, at int32) ([]int32, error) {
	require.NoError(t, k.Launch(a.q.Over(4).Group(4), rt.BufferArg(a.out), rt.BufferArg(a.in), rt.BufferArg(a.table),
		rt.LocalArg(rt.Local[int32](16)), rt.BufferArg(upload(t, a.q, []int32{at}))))
	out, found := rt.Download(a.q, a.out)
	after := download(t, a.q, a.whole)
	copy(after[spacing:], a.before[spacing:][:bufferLength])
	require.Equal(t, a.before, after)
	return out, found
}

func TestAccesses(t *testing.T) { testAccesses(t, "accesses.cl") }

func TestCornersOfTheLanguage(t *testing.T) { testAccesses(t, "language.cl") }

func TestDiscardedReads(t *testing.T) { testAccesses(t, "discarded.cl") }

func TestCountedLoops(t *testing.T) { testAccesses(t, "loops.cl") }

func testAccesses(t *testing.T, file string) {
	q, plain := openStrict(t), open(t)
	program := keep(source.Load(os.DirFS("testdata"), source.Config{}, file))(t)
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	unchecked := load(t, strings.ReplaceAll(string(text), "\nKERNEL(", "\n//clbindgen:unchecked\nKERNEL("))
	for _, c := range readAccessCases(t, string(text)) {
		t.Run(c.kernel, func(t *testing.T) {
			k := program.Kernel(c.kernel)
			want, err := newArena(t, plain).run(t, unchecked.Kernel(c.kernel), 3)
			require.NoError(t, err)
			require.NotEqual(t, make([]int32, bufferLength), want)
			got, err := newArena(t, q).run(t, k, 3)
			require.NoError(t, err)
			require.Equal(t, want, got)

			got, err = newArena(t, q).run(t, k, 100)
			require.ErrorIs(t, err, rt.ErrOutOfBounds)
			require.NotErrorIs(t, err, rt.ErrArgument)
			require.ErrorContains(t, err, fmt.Sprintf("kernel %s: %s:%d: work-item ", c.kernel, file, c.line))
			require.ErrorContains(t, err, c.finds)
			switch c.kernel {
			case "read_global", "vector_load", "whole_struct", "vector_store", "copy_out":
				require.Equal(t, make([]int32, bufferLength), got, "a bad read gives zero, and a bad write is dropped")
			case "effects_stay":
				require.EqualValues(t, 11, got[0])
			}
		})
	}
}
