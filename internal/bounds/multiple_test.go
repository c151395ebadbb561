package bounds_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// roomForAll is a length that no access in this file exceeds.
const roomForAll = 1 << 28

// deviceLauncherFor is launcherFor with the accesses that a device's reading finds. Only those
// test alignment. i is the work-item's id.
func deviceLauncherFor(t testing.TB, body string) *launcher {
	program, err := device.Read(reading.Input{
		Text:  "kernel void k(global int *a, global int *b, int n, int m) { int i = get_global_id(0); " + body + " }",
		Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} },
	})
	require.NoError(t, err)
	k, err := bounds.Decode(program.Facts().Kernel("k").Accesses)
	require.NoError(t, err)
	l, err := newLauncher(k)
	require.NoError(t, err)
	return l
}

func TestOffsetsThatAreMultiples(t *testing.T) {
	for _, c := range []struct {
		offset string // of a vector of four, in elements
		// isAligned says for which arguments that is so in every work-item.
		isAligned func(n, m int) bool
	}{
		{"4 * i", func(_, _ int) bool { return true }},
		{"i", func(_, _ int) bool { return false }},
		{"(i + n) & ~3", func(_, _ int) bool { return true }},
		{"(i + n) / 4 * 4", func(_, _ int) bool { return true }},
		{"(b[i] & 255) * n", func(n, _ int) bool { return n%4 == 0 }},
		{"i * n + m", func(n, m int) bool { return n%4 == 0 && m%4 == 0 }},
		{"4 * i + (n + m)", func(n, m int) bool { return (n+m)%4 == 0 }},
		{"i * n * m", func(n, m int) bool { return n*m%4 == 0 }},
		{"i * n / 2", func(n, _ int) bool { return n%8 == 0 }},
		{"(size_t)i * n >> 1", func(n, _ int) bool { return n%8 == 0 }},
		{"i * (n / 3)", func(n, _ int) bool { return n/3%4 == 0 }},
		{"i << n", func(n, _ int) bool { return n >= 2 }},
		{"min(4 * i, n + 8)", func(n, _ int) bool { return n%4 == 0 }},
		{"4 * i % (n + 8)", func(n, _ int) bool { return n%4 == 0 }},
		{"(i < 5 ? n : 4 * i)", func(n, _ int) bool { return n%4 == 0 }},
		{"(m > 3 ? n : 4 * i)", func(n, m int) bool { return m <= 3 || n%4 == 0 }},
		{"get_group_id(0) * get_local_size(0) + n", func(n, _ int) bool { return n%4 == 0 }},
	} {
		l, r := deviceLauncherFor(t, "*(global int4 *)(a + ("+c.offset+")) = 1;"), rand.New(rand.NewPCG(1, 1))
		for range 500 { // The checker remembers earlier launches, which must change no verdict.
			n, m, want := r.IntN(17), r.IntN(9), inDoubt
			if c.isAligned(n, m) {
				want = proved
			}
			require.Equal(t, want, l.check(roomForAll, n, m), "%s with n = %d, m = %d", c.offset, n, m)
		}
	}
}

func TestAlignmentAlongTheWay(t *testing.T) {
	for _, body := range []string{
		"for (int j = 0; j < 64; j += n) *(global int4 *)(a + j) = 1;",
		"global int *p = a; for (int j = 0; j < 64; j++, p += n) ((global int4 *)p)[i] = 1;",
		"if (n % 4 == 0) *(global int4 *)(a + i * n) = 1; else *(global int2 *)(a + i) = 1;",
		"vstorea_half8(1, i, (global half *)(a + n));",
	} {
		l := deviceLauncherFor(t, body)
		require.Equal(t, proved, l.check(roomForAll, 12, 0), body)
		require.Equal(t, inDoubt, l.check(roomForAll, 6, 0), body)
	}
}

func TestOnlyASurelyMisalignedAtomicIsRefused(t *testing.T) {
	for statement, want := range map[string]verdict{
		"atomic_inc(p);":                              refused,
		"if (i == 3) atomic_inc(p);":                  refused,
		"if (i == 2) atomic_inc(p);":                  inDoubt,
		"if (b[i]) atomic_inc(p);":                    inDoubt,
		"if (m) atomic_inc(p);":                       proved,
		"*p += 1;":                                    inDoubt,
		"vstore2((int2)1, 0, p);":                     inDoubt,
		"b[0] = (global char *)p - (global char *)a;": proved,
	} {
		l := deviceLauncherFor(t, "global int *p = (global int *)((global char *)a + i * n); "+statement)
		require.Equal(t, want, l.check(roomForAll, 2, 0), statement)
		require.Equal(t, proved, l.check(roomForAll, 8, 0), statement)
	}
}

const stridedVectors = "*(global int4 *)(a + i * n + m) = 1;"

func TestAlignmentAllocatesNothing(t *testing.T) {
	l, n := deviceLauncherFor(t, stridedVectors), 0
	require.Zero(t, testing.AllocsPerRun(50, func() {
		n++
		l.check(roomForAll, n, 4*n)
	}))
}

func BenchmarkAlignment(b *testing.B) {
	l := deviceLauncherFor(b, stridedVectors)
	for n := 0; b.Loop(); n++ {
		l.check(roomForAll, n%1000*4, n%777*4)
	}
}
