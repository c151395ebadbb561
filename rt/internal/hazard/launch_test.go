package hazard_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// kernel returns the kernel k of a program.
func (r *rig) kernel(text string) *rt.Kernel {
	r.Helper()
	return keep(r, must(source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{}, "k.cl"))).Kernel("k")
}

func TestTooFewDimensions(t *testing.T) {
	r := newRig(t)
	k := r.kernel("kernel void k(global int *a) { a[get_global_id(1) * 2 + get_global_id(0)] = 1; }")
	a := keep(r, must(rt.NewBuffer[int32](r.q1, 4)))
	err := k.Launch(r.q1.Over(4), rt.BufferArg(a))
	require.ErrorIs(t, err, rt.ErrArgument)
	require.ErrorContains(t, err, "kernel k: it is written for 2 dimensions, but the launch has 1; use Over2D")
	r.ok(k.Launch(r.q1.Over2D(2, 1), rt.BufferArg(a)))
	got, err := rt.Download(r.q1, a)
	r.ok(err)
	require.Equal(t, []int32{1, 1, 0, 0}, got)
}

// Neither pointer is const, so only the body shows that the launches share nothing that they write.
func TestRacesGoByWhatALaunchTouches(t *testing.T) {
	r := newRig(t)
	k := r.kernel("kernel void k(global uchar *out, global uchar *in) { out[get_global_id(0)] = in[0]; }")
	out, in := r.sub(r.buffer(), 1, 1), r.buffer()
	launch := func(l rt.Launch) error { return k.Launch(l, rt.BufferArg(out), rt.BufferArg(in)) }
	r.ok(launch(r.q1.Over(2)), launch(r.q2.Over(2).Offset(2)), in.FillAt(r.q2, 1, 1, 8))
	r.races(launch(r.q2.Over(2).Offset(1)), "bytes 4097 to 4097")
	r.races(in.FillAt(r.q2, 1, 0, 8), "bytes 0 to 0")
}

func TestUnprovablePointerTouchesItsWholeBuffer(t *testing.T) {
	r := newRig(t)
	k := r.kernel("kernel void k(global uchar *out, global const int *at) { out[0] = 1; out[at[0]] = 1; }")
	out, at := r.buffer(), keep(r, must(rt.NewBuffer[int32](r.q1, 1)))
	r.ok(k.Launch(r.q1.Over(1), rt.BufferArg(out), rt.BufferArg(at)))
	r.races(out.FillAt(r.q2, 1, 100, 1), "bytes 100 to 100")
}

// The views are of one arena, of which the kernel reads one part and writes another.
func TestOverlappingArgumentsAreNoRace(t *testing.T) {
	r := newRig(t)
	k := r.kernel(`kernel void k(global uchar *out, global const uchar *in, global const int *from) {
		out[get_global_id(0)] = in[from[0] + get_global_id(0)];
	}`)
	arena, from := r.buffer(), keep(r, must(rt.Upload(r.q1, []int32{part})))
	r.ok(k.Launch(r.q1.Over(8), rt.BufferArg(arena), rt.BufferArg(r.sub(arena, 0, 2)), rt.BufferArg(from)))
}
