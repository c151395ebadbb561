// Package rawcl opens a real device through package cl alone, for the tests of
// the packages below rt. What it makes is released when the test ends.
package rawcl

import (
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// Device is a device with a context of its own.
type Device struct {
	Platform string // the name of its platform
	Handle   cl.Device
	Context  cl.Context
}

// Open returns the first device of the first platform whose name or version holds
// the text of RT_TEST_PLATFORM.
func Open(t *testing.T) Device {
	t.Helper()
	platforms, err := cl.Platforms()
	require.NoError(t, err)
	for _, platform := range platforms {
		name, err := cl.String(platform, cl.PlatformName)
		require.NoError(t, err)
		version, err := cl.String(platform, cl.PlatformVersion)
		require.NoError(t, err)
		devices, err := platform.Devices()
		require.NoError(t, err)
		if len(devices) == 0 || !strings.Contains(name+" "+version, os.Getenv("RT_TEST_PLATFORM")) {
			continue
		}
		context, err := platform.CreateContext(devices[:1])
		require.NoError(t, err)
		releaseLater(t, context.Release)
		return Device{Platform: name, Handle: devices[0], Context: context}
	}
	require.FailNow(t, "no OpenCL device")
	return Device{}
}

func releaseLater(t *testing.T, release func() error) {
	t.Cleanup(func() { require.NoError(t, release()) })
}

// Queue returns a new in-order queue.
func (d Device) Queue(t *testing.T) cl.Queue {
	t.Helper()
	q, err := d.Context.CreateQueue(d.Handle, 0)
	require.NoError(t, err)
	releaseLater(t, q.Release)
	return q
}

// Buffer returns a new buffer of size bytes.
func (d Device) Buffer(t *testing.T, size int) cl.Mem {
	t.Helper()
	buffer, err := d.Context.CreateBuffer(cl.MemReadWrite, size, nil)
	require.NoError(t, err)
	releaseLater(t, buffer.Release)
	return buffer
}

// Kernel builds source, and returns the kernel of that name.
func (d Device) Kernel(t *testing.T, source, name string) cl.Kernel {
	t.Helper()
	program, err := d.Context.CreateProgramWithSource(source)
	require.NoError(t, err)
	releaseLater(t, program.Release)
	require.NoError(t, program.Build(d.Handle, ""))
	kernel, err := program.CreateKernel(name)
	require.NoError(t, err)
	releaseLater(t, kernel.Release)
	return kernel
}

// Read returns the first n elements of a buffer.
func Read[T byte | int32](t *testing.T, q cl.Queue, buffer cl.Mem, n int) []T {
	t.Helper()
	elements := make([]T, n)
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&elements[0])), n*int(unsafe.Sizeof(elements[0])))
	require.NoError(t, q.ReadBuffer(buffer, true, 0, bytes, cl.Sync{}))
	return elements
}
