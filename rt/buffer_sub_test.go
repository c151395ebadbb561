package rt_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// The driver's own threads then free the buffer, as the last of those commands ends.
func TestBufferAndItsViewsCloseWhileInUse(t *testing.T) {
	q := open(t)
	step := q.Device().Info().Memory.Alignment / 4
	n := 8*step + 1
	rounds := 1000
	if testing.Short() || onPlatform(q, "Oclgrind") {
		rounds = 50
	}
	pool := owned(rt.NewPool(q, 0))(t)
	type part struct{ offset, n int }
	for name, c := range map[string]struct {
		parts   []part
		options []rt.MemOption
	}{
		"start":         {parts: []part{{0, step}}},
		"unaligned end": {parts: []part{{step, 3}}},
		"several":       {parts: []part{{4 * step, step + 1}, {step, step}, {0, n}}},
		"zero copy":     {parts: []part{{step, step}}, options: []rt.MemOption{rt.ZeroCopy()}},
		"pooled":        {parts: []part{{step, step}}, options: []rt.MemOption{rt.Pooled(pool)}},
	} {
		t.Run(name, func(t *testing.T) {
			total, ones := zeroed[int32](t, q, n), zeroed[int32](t, q, n)
			require.NoError(t, ones.Fill(q, 1))
			for round := range rounds {
				whole, err := rt.NewBuffer[int32](q, n, c.options...)
				require.NoError(t, err)
				var views []*rt.Buffer[int32]
				for _, p := range c.parts {
					views = append(views, subBuffer(t, whole, p.offset, p.n))
				}
				require.NoError(t, rt.Copy(q, whole, ones))
				require.NoError(t, put(q.Over(1), views[0], 2))
				require.NoError(t, add(q, total, whole, int32(n)))
				err = whole.Close()
				for _, v := range views {
					err = errors.Join(err, v.Close())
				}
				require.NoError(t, err)
				if round%10 == 0 {
					require.NoError(t, q.Finish(t.Context()))
				}
			}
			want := make([]int32, n)
			for i := range want {
				want[i] = int32(rounds)
			}
			want[c.parts[0].offset] *= 2
			require.Equal(t, want, download(t, q, total))
		})
	}
}

// "make remote" runs this on a remote device.
func TestViewOfWrittenBufferWorksOrIsRefused(t *testing.T) {
	q := open(t)
	whole := upload(t, q, count(0, 8))
	part, err := whole.Sub(0, 2)
	if strings.Contains(q.Device().Info().Version, "pocl-remote") {
		refused(t, err, errors.ErrUnsupported, "use separate buffers")
		refused(t, errorOf(rt.View[byte](whole, 0, 2)), errors.ErrUnsupported, "use separate buffers")
	} else {
		require.NoError(t, err)
		closeLater(t, part)
		require.Equal(t, count(0, 2), download(t, q, part))
	}
	require.Equal(t, count(0, 8), download(t, q, whole))
}
