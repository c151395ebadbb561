package safety_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/check"
)

const gatherSource = `
kernel void gather(global int *out, global const int *x, global const int *index) {
    out[get_global_id(0)] = x[index[get_global_id(0)]];
}`

// gatherer launches gather on x = {10, 11, 12}, for two work-items.
type gatherer struct {
	kernel            *rt.Kernel
	out, x, good, bad *rt.Buffer[int32]
}

func newGatherer(t *testing.T, q *rt.Queue, program *rt.Program) *gatherer {
	return &gatherer{
		kernel: program.Kernel("gather"), out: upload(t, q, []int32{-1, -1}), x: upload(t, q, []int32{10, 11, 12}),
		good: upload(t, q, []int32{2, 0}), bad: upload(t, q, []int32{1, 3}),
	}
}

func (g *gatherer) launch(q rt.Launch, index *rt.Buffer[int32]) error {
	return g.kernel.Launch(q, rt.BufferArg(g.out), rt.BufferArg(g.x), rt.BufferArg(index))
}

const gatherFault = "kernel gather: test.cl:3: work-item 1 tried to read x[3], but x has 3 elements"

func TestTheNextWaitReturnsAFindingOnce(t *testing.T) {
	program := load(t, gatherSource)
	for name, wait := range map[string]func(*testing.T, *rt.Queue, *gatherer, *rt.Event) error{
		"Finish": func(t *testing.T, q *rt.Queue, _ *gatherer, _ *rt.Event) error { return q.Finish(t.Context()) },
		"Wait":   func(t *testing.T, _ *rt.Queue, _ *gatherer, e *rt.Event) error { return e.Wait(t.Context()) },
		"Done": func(_ *testing.T, _ *rt.Queue, _ *gatherer, e *rt.Event) error {
			for {
				if done, err := e.Done(); done || err != nil {
					return err
				}
			}
		},
		"Download": func(_ *testing.T, q *rt.Queue, g *gatherer, e *rt.Event) error {
			_, err := rt.Download(q.After(e), g.out)
			return err
		},
	} {
		for order, options := range map[string][]rt.QueueOption{"in order": nil, "out of order": {rt.OutOfOrder()}} {
			t.Run(name+" "+order, func(t *testing.T) {
				if options != nil && !open(t).Device().Info().Queues.OutOfOrder {
					options = nil
				}
				q := open(t, append(options, check.On())...)
				g := newGatherer(t, q, program)
				var done rt.Event
				defer func() { require.NoError(t, done.Close()) }()
				if options == nil {
					require.NoError(t, g.launch(q.Over(2), g.bad))
					require.NoError(t, rt.Marker(q.Record(&done)))
				} else {
					require.NoError(t, g.launch(q.Over(2).Record(&done), g.bad))
				}

				var fault *rt.AccessError
				require.ErrorAs(t, wait(t, q, g, &done), &fault)
				require.EqualError(t, fault, gatherFault)
				require.EqualExportedValues(t, &rt.AccessError{
					Kernel: "gather", Param: "x", File: "test.cl", Line: 3, WorkItem: [3]int{1}, Index: 3, Length: 3,
				}, fault)
				require.NoError(t, q.Finish(t.Context()))
				require.Equal(t, []int32{11, 0}, download(t, q, g.out))
			})
		}
	}
}

func TestOneFaultAmongManyLaunches(t *testing.T) {
	q := openStrict(t)
	g := newGatherer(t, q, load(t, gatherSource))
	for _, badAt := range []int{0, 63, 64, 299, -1} {
		for i := range 300 {
			index := g.good
			if i == badAt {
				index = g.bad
			}
			require.NoError(t, g.launch(q.Over(2), index))
		}
		if err := q.Finish(t.Context()); badAt < 0 {
			require.NoError(t, err)
		} else {
			require.EqualError(t, err, "finish: "+gatherFault)
		}
	}
	for range 300 {
		require.NoError(t, g.launch(q.Over(2), g.bad))
	}
	require.EqualError(t, q.Finish(t.Context()), "finish: "+gatherFault, "a fault that repeats is reported once")
}

func TestAWaitIsNotHeldUpByLaterLaunches(t *testing.T) {
	q := keep(keep(rt.NewContext(open(t).Device()))(t).Open(open(t).Device(), check.On()))(t)
	g := newGatherer(t, q, load(t, gatherSource))
	later := keep(rt.NewUserEvent(q))(t)
	var first rt.Event
	defer func() { require.NoError(t, first.Close()) }()
	require.NoError(t, g.launch(q.Over(2).Record(&first), g.bad))
	require.NoError(t, g.launch(q.Over(2).After(&later.Event), g.bad))
	require.ErrorContains(t, first.Wait(t.Context()), gatherFault)
	require.NoError(t, later.Complete())
	require.ErrorContains(t, q.Finish(t.Context()), gatherFault)
}

func TestGoroutinesShareAProgramAndAQueue(t *testing.T) {
	program, shared := load(t, gatherSource), openStrict(t)
	var group sync.WaitGroup
	failures := make([]error, 6)
	for i := range failures {
		q := shared
		if i%2 == 1 {
			q = openStrict(t)
		}
		g, index := newGatherer(t, q, program), 0
		group.Go(func() {
			for ; index < 50 && failures[i] == nil; index++ {
				failures[i] = g.launch(q.Over(2), g.good)
			}
			if i == 1 {
				failures[i] = errors.Join(failures[i], g.launch(q.Over(2), g.bad))
			}
			failures[i] = errors.Join(failures[i], q.Finish(t.Context()))
		})
	}
	group.Wait()
	require.ErrorContains(t, failures[1], gatherFault)
	failures[1] = nil
	require.NoError(t, errors.Join(failures...))
}
