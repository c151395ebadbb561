package hazard_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// Each case starts after a fill on q1, which is recorded into filled, and makes a later
// read on q2 safe.
func TestWhatOrdersCommands(t *testing.T) {
	for name, order := range map[string]func(r *rig, filled *rt.Event){
		"Finish":     func(r *rig, _ *rt.Event) { r.ok(r.q1.Finish(r.Context())) },
		"Event.Wait": func(r *rig, filled *rt.Event) { r.ok(filled.Wait(r.Context())) },
		"Event.Done": func(r *rig, filled *rt.Event) {
			for done, err := false, error(nil); !done; r.ok(err) {
				done, err = filled.Done()
			}
		},
		"Event.Profile": func(r *rig, filled *rt.Event) {
			timed, marked := r.open(checked, rt.Profiling()), r.event()
			r.ok(r.buffer().Fill(timed.After(filled).Record(marked), 1), must(marked.Profile()).err)
		},
		"another goroutine's wait": func(r *rig, filled *rt.Event) {
			waited := make(chan error)
			go func() { waited <- filled.Wait(r.Context()) }()
			r.ok(<-waited)
		},
		"a transfer":                   func(r *rig, _ *rt.Event) { r.ok(read(r.q1, r.buffer())) },
		"a transfer after the event":   func(r *rig, filled *rt.Event) { r.ok(read(r.open(checked).After(filled), r.buffer())) },
		"no bytes after the event":     func(r *rig, filled *rt.Event) { r.ok(r.buffer().Read(r.q1.After(filled), nil)) },
		"a stream":                     func(r *rig, _ *rt.Event) { r.ok(must(io.ReadAll(r.buffer().Stream(r.q1))).err) },
		"a map":                        func(r *rig, _ *rt.Event) { r.ok(r.buffer().Map(r.q1, rt.MapRead, ignore)) },
		"a marker":                     func(r *rig, filled *rt.Event) { r.ok(rt.Marker(r.q2.After(filled))) },
		"WithQueue":                    func(r *rig, _ *rt.Event) { r.ok(rt.WithQueue(r.q1, cl.Queue.Finish)) },
		"an unchecked queue's Finish":  func(r *rig, filled *rt.Event) { waitElsewhere(r, r.open(), filled) },
		"an exported queue's clFinish": func(r *rig, _ *rt.Event) { raw := export(r, must(r.q1.Export())); r.ok(raw.Finish()) },
		"an exported event":            func(r *rig, filled *rt.Event) { r.ok(export(r, must(filled.Export())).Wait()) },
		"an imported queue": func(r *rig, filled *rt.Event) {
			waitElsewhere(r, keep(r, must(rt.ImportQueue(r.context, export(r, must(r.open().Export()))))), filled)
		},
		"an imported event": func(r *rig, filled *rt.Event) {
			imported := keep(r, must(rt.ImportEvent(r.q2, export(r, must(filled.Export())))))
			r.ok(rt.Marker(r.q2.After(imported)))
		},
		"an unchecked queue's event": func(r *rig, filled *rt.Event) {
			passed := r.event()
			r.ok(rt.Marker(r.open().After(filled).Record(passed)), rt.Marker(r.q2.After(passed)))
		},
		"pinned memory": func(r *rig, _ *rt.Event) {
			host := keep(r, must(rt.NewPinned[byte](r.q1, 1)))
			r.ok(r.buffer().ReadAsync(r.q1, 0, host, 0, 1), host.Access(r.Context(), ignore))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			b, filled := r.buffer(), r.event()
			r.ok(b.Fill(r.q1.Record(filled), 7))
			r.races(read(r.q2, b))
			order(r, filled)
			got, err := rt.Download(r.q2, b)
			r.ok(err)
			require.EqualValues(t, 7, got[len(got)-1])
		})
	}
}

func ignore([]byte) error { return nil }

func waitElsewhere(r *rig, q *rt.Queue, e *rt.Event) {
	r.ok(rt.Marker(q.After(e)), q.Finish(r.Context()))
}

func export[H interface{ Release() error }](r *rig, handle result[H]) H {
	r.ok(handle.err)
	r.Cleanup(func() { r.ok(handle.value.Release()) })
	return handle.value
}

func TestWhatDoesNotOrderCommands(t *testing.T) {
	r := newRig(t)
	b, before := r.buffer(), r.event()
	r.ok(rt.Marker(r.q1.Record(before)), b.Fill(r.q1, 1), r.q1.Flush(), r.q2.Finish(r.Context()))
	r.races(read(r.q2.After(new(rt.Event)), b))
	r.races(read(r.q2.After(before), b))
	r.ok(r.q1.Close())
	r.races(read(r.q2, b))
}

func TestWaitThatIsGivenUp(t *testing.T) {
	r := newRig(t)
	b, user := r.buffer(), keep(r, must(rt.NewUserEvent(r.q1)))
	r.ok(b.Fill(r.q1.After(&user.Event), 1))
	ctx, cancel := context.WithTimeout(r.Context(), 10*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, r.q1.Finish(ctx), context.DeadlineExceeded)
	r.ok(user.Complete())
	r.races(read(r.q2, b))
}

func TestUserEvents(t *testing.T) {
	r := newRig(t)
	b, user := r.buffer(), keep(r, must(rt.NewUserEvent(r.q1)))
	r.ok(b.Fill(r.q1.After(&user.Event), 2))
	r.races(b.Fill(r.q2.After(&user.Event), 3))
	// The host orders this fill before the one that was queued first.
	r.ok(b.Fill(r.q2, 1), r.q2.Finish(r.Context()), user.Complete())
	r.races(read(r.q2, b))
	r.ok(read(r.q1, b))
}

// The list of a pinned block's transfers drops those that have ended.
func TestPinnedMemoryAfterManyTransfers(t *testing.T) {
	r := newRig(t)
	b, other, host := r.buffer(), r.buffer(), keep(r, must(rt.NewPinned[byte](r.q1, 2)))
	r.ok(b.ReadAsync(r.q1, 0, host, 0, 1))
	for range 200 {
		r.ok(other.ReadAsync(r.q2, 0, host, 1, 1), r.q2.Finish(r.Context()))
	}
	r.ok(host.Access(r.Context(), ignore), b.Fill(r.q2, 1))
}

func TestOutOfOrderQueue(t *testing.T) {
	r := newRig(t)
	q, b, marked := r.outOfOrder(), r.buffer(), r.event()
	r.ok(b.Fill(q, 1), read(q, r.buffer()), rt.Marker(q.Record(marked)))
	r.races(read(q, b), "on the same out-of-order queue")
	r.ok(b.Fill(q.After(marked), 2), rt.Barrier(q), read(q, b))
}

func TestGoroutinesShareAQueue(t *testing.T) {
	r := newRig(t)
	b, results := r.buffer(), make(chan error)
	for range 4 {
		go func() {
			var err error
			for range 50 {
				err = errors.Join(err, b.Fill(r.q1, 1), read(r.q1, b))
			}
			results <- err
		}()
	}
	r.ok(<-results, <-results, <-results, <-results, read(r.q2, b))
}
