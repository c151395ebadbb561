package hazard_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/hazard"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// part is a number of bytes at which every device can start a sub-buffer.
const part = 4096

var checked = rt.QueueOption(command.NewOption(0, hazard.Attach))

// rig is a context of its own, with two checked in-order queues.
type rig struct {
	*testing.T
	context *rt.Context
	q1, q2  *rt.Queue
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t}
	first := keep(r, must(rt.Open()))
	r.context = keep(r, must(rt.NewContext(first.Device())))
	r.q1, r.q2 = r.open(checked), r.open(checked)
	return r
}

// result lets a call with two results be passed to keep.
type result[T any] struct {
	value T
	err   error
}

func must[T any](value T, err error) result[T] { return result[T]{value, err} }

// keep returns what a call has made, which is closed with the test.
func keep[T interface{ Close() error }](r *rig, made result[T]) T {
	r.Helper()
	r.ok(made.err)
	r.Cleanup(func() { r.ok(made.value.Close()) })
	return made.value
}

func (r *rig) open(options ...rt.QueueOption) *rt.Queue {
	r.Helper()
	q := keep(r, must(r.context.Open(r.context.Devices()[0], options...)))
	r.Cleanup(func() { _ = q.Finish(context.Background()) }) // The test may have closed it.
	return q
}

func (r *rig) outOfOrder() *rt.Queue {
	r.Helper()
	if !r.q1.Device().Info().Queues.OutOfOrder {
		r.Skip("the device has no out-of-order queues")
	}
	return r.open(checked, rt.OutOfOrder())
}

func (r *rig) buffer(options ...rt.MemOption) *rt.Buffer[byte] {
	r.Helper()
	return keep(r, must(rt.NewBuffer[byte](r.q1, 4*part, options...)))
}

func (r *rig) sub(b *rt.Buffer[byte], fromPart, parts int) *rt.Buffer[byte] {
	r.Helper()
	return keep(r, must(b.Sub(fromPart*part, parts*part)))
}

func (r *rig) event() *rt.Event { return keep(r, must(new(rt.Event), nil)) }

func (r *rig) ok(errs ...error) {
	r.Helper()
	for _, err := range errs {
		require.NoError(r, err)
	}
}

// races requires a race whose message has each of the parts.
func (r *rig) races(err error, parts ...string) {
	r.Helper()
	require.ErrorIs(r, err, rt.ErrRace)
	require.ErrorIs(r, err, rt.ErrArgument)
	for _, p := range parts {
		require.ErrorContains(r, err, p)
	}
}

func read(q rt.Target, b *rt.Buffer[byte]) error { return b.Read(q, make([]byte, b.Len())) }

var moveKernel = source.Embed(spec.Program{
	Name:   "move",
	Source: "kernel void move(global uchar *out, global const uchar *in) { out[get_global_id(0)] = in[get_global_id(0)]; }",
	Kernels: []spec.Kernel{{Name: "move", Params: []spec.Param{
		{Name: "out", Kind: spec.Global, Size: 1}, {Name: "in", Kind: spec.Global, Size: 1, Access: spec.ReadOnly},
	}}},
}).Kernel("move")

func move(q *rt.Queue, out, in *rt.Buffer[byte]) error {
	return moveKernel.Launch(q.Over(min(out.Len(), in.Len())), rt.BufferArg(out), rt.BufferArg(in))
}
