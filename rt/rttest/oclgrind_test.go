//go:build oclgrind

// Run these with CLBINDGEN_DEVICE=oclgrind.

package rttest_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/rttest"
)

func onOclgrind(t *testing.T, test func(t testing.TB, q *rt.Queue), options ...rt.QueueOption) *outcome {
	return outcomeOf(t, func(t testing.TB) {
		q := rttest.Open(t, options...)
		require.Equal(t, "Oclgrind", q.Device().Info().Platform.Name)
		test(t, q)
	})
}

func requireOneFailure(t *testing.T, o *outcome, pattern string) {
	t.Helper()
	require.Len(t, o.failures, 1)
	require.Regexp(t, pattern, o.failures[0])
}

func TestOclgrindFindings(t *testing.T) {
	faulty := load(t, "faulty.cl")
	for kernel, patterns := range map[string][]string{
		"reverse": {
			`^kernel reverse: faulty.cl:10: uninitialized value written to global memory, by work-item \(0,0,0\)$`,
			`^kernel reverse: tile.h:[45]: read-write data race at local memory, by work-item \(\d,0,0\), and at tile.h:[45] by work-item \(\d,0,0\)$`,
		},
		"count":          {`faulty.cl:14: \w+-write data race at global memory`, `faulty.cl:14: \w+-write data race at global memory`},
		"half_a_tile":    {`faulty.cl:22: uninitialized value written to global memory, by work-item \(2,0,0\)`},
		"unset_variable": {`faulty.cl:28: uninitialized value`},
		"skips_barrier":  {`faulty.cl:33: work-group divergence detected \(barrier\), by work-group \(0,0,0\)`},
	} {
		t.Run(kernel, func(t *testing.T) {
			o := onOclgrind(t, func(t testing.TB, q *rt.Queue) {
				for range 2 { // A mistake is told once, and without a wait.
					launch(t, q.Over(4).Group(4), faulty.Kernel(kernel), buffer[int32](t, q, 4))
				}
			})
			require.Len(t, o.failures, len(patterns))
			for i, pattern := range patterns {
				require.Regexp(t, pattern, o.failures[i])
			}
		})
	}
}

func TestOclgrindFollowsUninitializedBuffers(t *testing.T) {
	twice := load(t, "faulty.cl").Kernel("twice")
	// The kernel reads 8 elements of what each of these returns.
	for name, input := range map[string]func(testing.TB, *rt.Queue) *rt.Buffer[int32]{
		"in place of a cleared one": func(t testing.TB, q *rt.Queue) *rt.Buffer[int32] {
			for range 100 {
				b, err := rt.Upload(q, make([]int32, 8))
				require.NoError(t, err)
				require.NoError(t, b.Close())
			}
			return buffer[int32](t, q, 8, rt.Uninitialized())
		},
		"half written by a kernel": func(t testing.TB, q *rt.Queue) *rt.Buffer[int32] {
			b := buffer[int32](t, q, 8, rt.Uninitialized())
			launch(t, q.Over(4), twice, b, buffer[int32](t, q, 4))
			return b
		},
		"a view": func(t testing.TB, q *rt.Queue) *rt.Buffer[int32] {
			align := q.Device().Info().Memory.Alignment
			b, err := rt.View[int32](buffer[byte](t, q, 2*align, rt.Uninitialized()), align, 8)
			require.NoError(t, err)
			return b
		},
		"reused by a pool": func(t testing.TB, q *rt.Queue) *rt.Buffer[int32] {
			pool, err := rt.NewPool(q, 1<<10)
			require.NoError(t, err)
			require.NoError(t, buffer[int32](t, q, 8, rt.Pooled(pool)).Close())
			require.NoError(t, q.Finish(context.Background()))
			b := buffer[int32](t, q, 8, rt.Pooled(pool), rt.Uninitialized())
			require.Zero(t, pool.Unused())
			return b
		},
	} {
		t.Run(name, func(t *testing.T) {
			requireOneFailure(t, onOclgrind(t, func(t testing.TB, q *rt.Queue) {
				launch(t, q.Over(8), twice, buffer[int32](t, q, 8), input(t, q))
			}), `faulty.cl:38: uninitialized value`)
		})
	}
}

// The index goes through the checks, which come first in the text that is built.
func TestOclgrindFindsUninitializedIndex(t *testing.T) {
	scatter := load(t, "faulty.cl").Kernel("scatter")
	o := onOclgrind(t, func(t testing.TB, q *rt.Queue) {
		launch(t, q.Over(1), scatter, buffer[int32](t, q, 1), buffer[int32](t, q, 1, rt.Uninitialized()))
	})
	require.NotEmpty(t, o.failures)
	for _, failure := range o.failures {
		require.Regexp(t, `^kernel scatter: faulty.cl:5: .*uninitialized`, failure)
	}
}

func TestOclgrindBelievesEveryWayToInitialize(t *testing.T) {
	const n = 256
	copyAll := load(t, "correct.cl").Kernel("copy")
	data := make([]int32, n)
	for name, initialize := range map[string]func(testing.TB, *rt.Queue, *rt.Buffer[int32]) error{
		"write": func(_ testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error { return b.Write(q, data) },
		"fill":  func(_ testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error { return b.Fill(q, 7) },
		"copy": func(t testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error {
			return rt.Copy(q, b, buffer[int32](t, q, n))
		},
		"map": func(_ testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error {
			return b.Map(q, rt.MapReadWrite, func(s []int32) error { clear(s); return nil })
		},
		"kernel": func(t testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error {
			launch(t, q.Over(8), copyAll, b, buffer[int32](t, q, n))
			return nil
		},
		"kernel, and then one element": func(t testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error {
			launch(t, q.Over(8), copyAll, b, buffer[int32](t, q, n, rt.ZeroCopy()))
			return b.WriteAt(q, data[:1], 5)
		},
		"fill on another queue": func(t testing.TB, _ *rt.Queue, b *rt.Buffer[int32]) error {
			other := rttest.Open(t)
			require.NoError(t, b.Fill(other, 7))
			return other.Finish(context.Background())
		},
		"fill after a user event": func(t testing.TB, q *rt.Queue, b *rt.Buffer[int32]) error {
			start, err := rt.NewUserEvent(q)
			require.NoError(t, err)
			require.NoError(t, b.Fill(q.After(&start.Event), 7))
			return start.Complete()
		},
	} {
		t.Run(name, func(t *testing.T) {
			require.Empty(t, onOclgrind(t, func(t testing.TB, q *rt.Queue) {
				b := buffer[int32](t, q, n, rt.Uninitialized())
				require.NoError(t, initialize(t, q, b))
				launch(t, q.Over(8), copyAll, buffer[int32](t, q, n), b)
			}).failures)
		})
	}
}

func TestOclgrindPassesCorrectKernels(t *testing.T) {
	correct := load(t, "correct.cl")
	for _, name := range []string{
		"copy", "gather", "same_flag", "histogram", "vectors_of_three", "padded_struct", "unused_halo", "lanes", "copies_in_background",
	} {
		t.Run(name, func(t *testing.T) {
			sizes := map[string]func(testing.TB, *rt.Queue) rt.Mem{
				"vectors_of_three": uninitialized[rt.Vec3[float32]], "lanes": uninitialized[rt.Vec4[float32]], "padded_struct": uninitialized[[48]byte],
			}
			output := uninitialized[int32]
			if sizes[name] != nil {
				output = sizes[name]
			}
			o := onOclgrind(t, func(t testing.TB, q *rt.Queue) {
				launch(t, q.Over(8).Group(4), correct.Kernel(name), output(t, q), buffer[byte](t, q, 1024))
			})
			require.Empty(t, o.failures)
			require.Empty(t, o.logs)
		})
	}
}

func uninitialized[T any](t testing.TB, q *rt.Queue) rt.Mem {
	return buffer[T](t, q, 256, rt.Uninitialized())
}

func TestOclgrindSaysWhatItCannotJudge(t *testing.T) {
	join, firstRow := load(t, "wide.cl").Kernel("join"), load(t, "image.cl").Kernel("first_row")
	o := onOclgrind(t, func(t testing.TB, q *rt.Queue) {
		row := buffer[rt.Vec4[float32]](t, q, 4, rt.Uninitialized())
		image, err := rt.NewImage2D(q, rt.RGBAFloat, 4, 1)
		require.NoError(t, err)
		closeLater(t, image)
		for range 2 {
			require.NoError(t, firstRow.Launch(q.Over(4), rt.BufferArg(row), rt.ImageArg(image)))
			launch(t, q.Over(4), join, buffer[rt.Vec8[float32]](t, q, 4), row)
		}
	})
	require.Empty(t, o.failures)
	require.Equal(t, []string{
		"kernel first_row is not checked for uninitialised values: it takes an image",
		"kernel join is not checked for uninitialised values: its program uses float8",
	}, o.logs)
}

func TestOclgrindRunsFunctionsWithTwoResults(t *testing.T) {
	program := load(t, "split.cl")
	numbers := []float64{0, 2.75, -2.75, 0.125, -8, math.Inf(1), math.Inf(-1), math.NaN()}
	var want []float64
	for _, x := range numbers {
		whole, rest := math.Modf(x)
		aboveFloor := x - math.Floor(x)
		if math.IsInf(x, 0) {
			rest, aboveFloor = 0, 0
		}
		mantissa, exponent := math.Frexp(x)
		parts := []float64{rest, whole, aboveFloor, math.Floor(x), mantissa, float64(exponent)}
		want = slices.Concat(want, []float64{math.Sin(x), math.Cos(x)}, parts, parts)
	}
	q := rttest.Open(t)
	in, out := buffer[float64](t, q, len(numbers)), buffer[float64](t, q, len(want))
	require.NoError(t, in.Write(q, numbers))
	launch(t, q.Over(len(numbers)), program.Kernel("split"), out, in)
	got, err := rt.Download(q, out)
	require.NoError(t, err)
	rttest.Near(t, got, want, rttest.Tolerance{Rel: 1e-14})

	requireOneFailure(t, onOclgrind(t, func(t testing.TB, q *rt.Queue) {
		launch(t, q.Over(1), program.Kernel("quotient"), buffer[int32](t, q, 1))
	}), `split.cl:20: OCLGRIND FATAL ERROR .* OCLGRIND_UNINITIALIZED=0`)
}

func TestOclgrindFindsRaceBehindUserEvent(t *testing.T) {
	reverse := load(t, "faulty.cl").Kernel("reverse")
	requireOneFailure(t, onOclgrind(t, func(t testing.TB, q *rt.Queue) {
		start, err := rt.NewUserEvent(q)
		require.NoError(t, err)
		launch(t, q.Over(4).Group(4).After(&start.Event), reverse, buffer[int32](t, q, 4))
		require.NoError(t, start.Complete())
	}), `tile.h:[45]: read-write data race`)
}

// The tests launch the same kernel at once, and only every other one is at fault. Together they
// pass Oclgrind's usual limit of 1,000 findings.
func TestOclgrindBlamesTheRightTest(t *testing.T) {
	twice := load(t, "faulty.cl").Kernel("twice")
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			o := onOclgrind(t, func(t testing.TB, q *rt.Queue) {
				options := slices.Repeat([]rt.MemOption{rt.Uninitialized()}, i%2)
				for range 10 {
					launch(t, q.Over(64), twice, buffer[int32](t, q, 64), buffer[int32](t, q, 64, options...))
				}
			}, rt.OutOfOrder())
			require.Len(t, o.failures, i%2)
		})
	}
}

// The child has Oclgrind as its only device without asking for it, so nothing sets it up
// before its first queue.
func TestOclgrindOpenedTooSoonIsLogged(t *testing.T) {
	if os.Getenv("CLBINDGEN_DEVICE") == "0" {
		q, err := rt.Open()
		require.NoError(t, err)
		closeLater(t, q)
		rttest.Open(t)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", t.Name())
	child.Env = append(os.Environ(), "CLBINDGEN_DEVICE=0")
	out, err := child.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "races and uninitialised values are not checked")
}
