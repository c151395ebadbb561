//go:build linux

package rt_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt"
)

// liveEvents counts the events of commands that the runtime holds.
func liveEvents(lib *fakecl.Library) (count int) {
	for call, live := range lib.Live() {
		if strings.HasPrefix(call, "clEnqueue") && call != "clEnqueueMapBuffer" {
			count += live
		}
	}
	return count
}

func TestSettledMemoryNeedsNoEvent(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	r := newOrderRig(t)
	queues, weights := []*rt.Queue{r.q, sibling(t, r.q), sibling(t, r.q)}, r.buffer()
	var outputs []*rt.Buffer[uint32]
	for range queues {
		outputs = append(outputs, r.buffer())
	}
	round := func() {
		for i, q := range queues {
			require.NoError(t, errors.Join(r.stir(q.Over(1), outputs[i], weights, 0, 0), outputs[i].Fill(q, 1)))
		}
	}
	require.NoError(t, r.slow(r.q.After(), weights))
	round() // The weights move.
	for _, q := range queues {
		require.NoError(t, q.Finish(t.Context()))
	}
	for range 20 {
		round()
	}
	// With every event in the histories gone, a new one would show.
	require.NoError(t, errors.Join(outputs[0].Close(), outputs[1].Close(), outputs[2].Close()))
	before := liveEvents(lib)
	for i := range outputs {
		outputs[i] = r.buffer()
	}
	for range 20 {
		round()
		require.LessOrEqual(t, liveEvents(lib), before)
	}
}

func TestHistoriesStayShort(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	r := newOrderRig(t)
	if onPlatform(r.q, "Oclgrind") { // It runs nothing until it is waited for.
		return
	}
	const most = 300
	weights := r.buffer()
	read := func(q *rt.Queue) {
		out, err := rt.NewBuffer[uint32](r.q, 1, rt.Uninitialized())
		require.NoError(t, errors.Join(err, r.stir(q.Over(1), out, weights, 0, 0), out.Close()))
	}

	loose := sibling(t, r.q, rt.OutOfOrder())
	require.NoError(t, r.stir(r.q.Over(1), weights, r.ones, 0, 10*r.longSpin())) // The reads pile up behind it.
	for range 2000 {
		read(loose)
		if !onPlatform(r.q, "Intel") { // There such a queue keeps the events of its running commands.
			require.Less(t, liveEvents(lib), most)
		}
	}
	require.NoError(t, loose.Finish(t.Context()))

	for range 1000 {
		brief, err := r.q.Context().Open(r.q.Device())
		require.NoError(t, err)
		read(brief)
		require.NoError(t, brief.Close())
		require.Less(t, liveEvents(lib), most)
	}
}
