package bounds_test

import (
	"encoding/base64"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
)

// The bodies of kernels that take (global int *a, global int *b, int n, int m).
const (
	shifted = "int i = get_global_id(0); if (i < n) a[i + m] = b[i];"
	window  = `int x = get_global_id(0), y = get_global_id(1), sum = 0;
		if (x >= n || y >= n) return;
		for (int dy = -m; dy <= m; dy++)
			for (int dx = -m; dx <= m; dx++) sum += b[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
		a[y * n + x] = sum;`
	// The index is always m, but intervals cannot see that.
	related = "int i = get_global_id(0), j = get_global_id(1); a[i * j - j * i + m] = 1;"
)

func accessData(t testing.TB, body string) string {
	text := "kernel void k(global int *a, global int *b, int n, int m) { " + body + " }"
	p, err := clc.ParseFS(fstest.MapFS{"k.cl": {Data: []byte(text)}}, clc.Config{}, "k.cl")
	require.NoError(t, err)
	return analysis.New(p).Accesses(p.Kernels[0]).Kernel.Encode()
}

func decode(t testing.TB, body string) *bounds.Kernel {
	k, err := bounds.Decode(accessData(t, body))
	require.NoError(t, err)
	return k
}

// launcher checks launches over 1024 × 1024 work-items.
type launcher struct {
	bounds.Launch
	checker *bounds.Checker
}

func newLauncher(k *bounds.Kernel) (l *launcher, err error) {
	l = &launcher{Launch: bounds.NewLaunch([]int{0, 0, 4, 4}, 256)}
	l.SetRange(&bounds.Range{Dims: 2, Global: [3]int{1024, 1024, 1}, Local: [3]int{32, 8, 1}})
	l.checker, err = bounds.NewChecker(k, &l.Launch)
	return l, err
}

func launcherFor(t testing.TB, body string) *launcher {
	l, err := newLauncher(decode(t, body))
	require.NoError(t, err)
	return l
}

// verdict sums up what a checker finds.
type verdict string

const (
	proved  verdict = "proved"
	inDoubt verdict = "in doubt"
	refused verdict = "refused"
)

func (l *launcher) check(length, n, m int) verdict {
	for param, word := range [...]int{4 * length, 4 * length, n, m} {
		l.SetWord(param, uint64(word))
	}
	doubts, witness := l.checker.Check()
	switch {
	case witness != nil:
		return refused
	case bounds.ObjectSet(nil).Contains(doubts):
		return proved
	}
	return inDoubt
}

func TestEarlierLaunchesChangeNoVerdict(t *testing.T) {
	r, l := rand.New(rand.NewPCG(1, 1)), launcherFor(t, shifted)
	for range 20_000 {
		length, n, m := r.IntN(40), r.IntN(30)-2, r.IntN(12)-2
		want := refused
		if n <= 0 || m >= 0 && n+m <= length {
			want = proved
		}
		require.Equal(t, want, l.check(length, n, m), "length %d, n %d, m %d", length, n, m)
	}
}

func TestCheckAllocatesNothing(t *testing.T) {
	for _, body := range []string{shifted, window, related} {
		l, n := launcherFor(t, body), 1
		require.Zero(t, testing.AllocsPerRun(50, func() {
			n = n*7%97 + 1
			if l.check(n*n+1, n, 1) == refused {
				t.Error("a correct launch was refused")
			}
		}), body)
	}
}

// After many searches in vain an access is searched less often, but still now and then.
func TestSearchesInVainAreRationed(t *testing.T) {
	l := launcherFor(t, related)
	require.Equal(t, refused, l.check(10, 0, 10))
	for m := range 100 {
		require.Equal(t, inDoubt, l.check(m+1, 0, m))
	}
	verdicts := map[verdict]int{}
	for m := range 300 {
		verdicts[l.check(1000+m, 0, 1000+m)]++
	}
	require.NotZero(t, verdicts[inDoubt])
	require.NotZero(t, verdicts[refused])
}

func TestEncodingKeepsEverything(t *testing.T) {
	k := decode(t, window)
	k.Unprovable.Add(63)
	k.Unprovable.Add(70)
	k.Accesses[0].Updates = true
	a := &k.Accesses[1]
	a.File, a.Partial, a.Kind, a.Dimension, a.Function = "é/header.h", true, bounds.Coordinate, 2, "read_imagef"
	again, err := bounds.Decode(k.Encode())
	require.NoError(t, err)
	require.Equal(t, k, again)
}

// Whatever data is accepted can be checked, without a panic or a hang.
func FuzzDecode(f *testing.F) {
	for _, body := range []string{shifted, window, related} {
		data, err := base64.RawStdEncoding.DecodeString(accessData(f, body))
		require.NoError(f, err)
		f.Add(data, 100, 10, 1)
	}
	f.Fuzz(func(t *testing.T, data []byte, length, n, m int) {
		k, err := bounds.Decode(base64.RawStdEncoding.EncodeToString(data))
		if err != nil {
			return
		}
		l, err := newLauncher(k)
		if err != nil {
			return
		}
		length &= 1<<40 - 1
		require.Equal(t, l.check(length, n, m), l.check(length, n, m))
	})
}

func BenchmarkCheck(b *testing.B) {
	for name, body := range map[string]string{"1-D": shifted, "2-D with loops": window} {
		l := launcherFor(b, body)
		b.Run(name+", the same buffers", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				l.check(1<<20, i%1000, i%3)
			}
		})
		// No earlier launch says anything about the next.
		b.Run(name+", buffers that just fit", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				n := 1000 - i%1000
				length := n
				if body == window {
					length *= n
				}
				l.check(length, n, 0)
			}
		})
	}
}
