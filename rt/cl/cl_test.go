package cl_test

import (
	"errors"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/rawcl"
	"github.com/clbindgen/clbindgen/rt/cl"
)

func TestErrorsNameTheCallAndTheCode(t *testing.T) {
	_, err := rawcl.Open(t).Context.CreateBuffer(cl.MemReadWrite, 0, nil)
	require.ErrorIs(t, err, cl.InvalidBufferSize)
	require.ErrorContains(t, err, "clCreateBuffer: CL_INVALID_BUFFER_SIZE")
	require.Contains(t, cl.Error(-12345).Error(), "-12345")
}

func TestProperties(t *testing.T) {
	d := rawcl.Open(t)
	size, err := cl.Value[int](d.Buffer(t, 24), cl.MemSize)
	require.NoError(t, err)
	require.Equal(t, 24, size)

	devices, err := cl.Slice[cl.Device](d.Context, cl.ContextDevices)
	require.NoError(t, err)
	require.Equal(t, []cl.Device{d.Handle}, devices)

	version, err := cl.String(d.Handle, cl.DeviceVersion)
	require.NoError(t, err)
	require.Regexp(t, `^OpenCL \d\.\d[^\x00]*$`, version)
}

func TestCommandsWaitForEvents(t *testing.T) {
	d := rawcl.Open(t)
	q, buffer := d.Queue(t), d.Buffer(t, 4)
	start, err := d.Context.CreateUserEvent()
	require.NoError(t, err)
	var filled cl.Event
	require.NoError(t, q.FillBuffer(buffer, []byte{7, 8}, 0, 4, cl.Sync{Waits: []cl.Event{start}, Done: &filled}))
	status, err := filled.Status()
	require.NoError(t, err)
	require.Greater(t, status, cl.Running)

	require.NoError(t, start.SetStatus(cl.Complete))
	require.NoError(t, filled.Wait())
	require.Equal(t, []byte{7, 8, 7, 8}, rawcl.Read[byte](t, q, buffer, 4))
	require.NoError(t, errors.Join(start.Release(), filled.Release()))
}

func TestOnDestroy(t *testing.T) {
	buffer, err := rawcl.Open(t).Context.CreateBuffer(cl.MemReadWrite, 4, nil)
	require.NoError(t, err)
	destroyed := make(chan struct{})
	require.NoError(t, buffer.OnDestroy(func() { close(destroyed) }))
	require.NoError(t, buffer.Release())
	<-destroyed
}

// The tests of Launcher run with cgo, without it, and with the tag noasm, which
// are three different ways into C.

const reportSource = `
kernel void report(global int *out, int word, int2 bytes, local int *scratch) {
	scratch[get_local_id(0)] = word;
	if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1)) return;
	out[0] = scratch[0];
	out[1] = bytes.y;
	out[2] = get_work_dim();
	out[3] = get_global_offset(1);
	out[4] = get_global_size(0);
	out[5] = get_local_size(0);
}`

const handleSize = int(unsafe.Sizeof(cl.Mem(0)))

func TestLauncher(t *testing.T) {
	d := rawcl.Open(t)
	q, out := d.Queue(t), d.Buffer(t, 24)
	l := cl.NewLauncher(d.Kernel(t, reportSource, "report"), 4)
	l.Work = cl.NDRange{Dims: 2, Offset: [3]int{0, 5}, Global: [3]int{6, 1}, Local: [3]int{3, 1}}
	l.SetWord(0, handleSize, uint64(out))
	l.SetWord(1, 4, 11)
	l.SetBytes(2, []byte{0, 0, 0, 0, 22, 0, 0, 0})
	l.SetLocal(3, 12)

	var before, done cl.Event
	require.NoError(t, q.Marker(cl.Sync{Done: &before}))
	refused, err := l.Enqueue(q, cl.Sync{Waits: []cl.Event{before}, Done: &done})
	require.NoError(t, err)
	require.Equal(t, -1, refused)
	require.NoError(t, errors.Join(done.Wait(), done.Release(), before.Release()))
	require.Equal(t, []int32{11, 22, 2, 5, 6, 3}, rawcl.Read[int32](t, q, out, 6))

	// Arguments stay set, and discarded ones never reach the driver.
	l.SetBytes(2, make([]byte, 8))
	l.Discard()
	l.SetWord(1, 4, 33)
	_, err = l.Enqueue(q, cl.Sync{})
	require.NoError(t, err)
	require.Equal(t, []int32{33, 22}, rawcl.Read[int32](t, q, out, 2))
}

func TestLauncherSaysWhatWasRefused(t *testing.T) {
	d := rawcl.Open(t)
	q := d.Queue(t)
	l := cl.NewLauncher(d.Kernel(t, reportSource, "report"), 4)
	l.Work = cl.NDRange{Dims: 1, Global: [3]int{1}}
	l.SetWord(1, 4, 11)
	l.SetWord(0, 1, 0) // too short for a handle
	refused, err := l.Enqueue(q, cl.Sync{})
	require.ErrorContains(t, err, "clSetKernelArg")
	require.Equal(t, 0, refused)

	refused, err = l.Enqueue(q, cl.Sync{})
	require.ErrorIs(t, err, cl.InvalidKernelArgs)
	require.ErrorContains(t, err, "clEnqueueNDRangeKernel")
	require.Equal(t, -1, refused)
}
