//go:build linux

package glshare_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/glshare"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// The fake library takes a handle that is its property's number plus one.
var (
	glx = glshare.GLX(0x2009, 0x200B)
	egl = glshare.EGL(0x2009, 0x200A)
	wgl = glshare.WGL(0x2009, 0x200C)
	cgl = glshare.CGL(0x10000001)
)

var paint = source.Embed(spec.Program{
	Name: "paint",
	Source: `kernel void paint(write_only image2d_t out, global const uchar4 *in) {
		int i = get_global_id(0);
		write_imagef(out, (int2)(i % 8, i / 8), (convert_float4(in[i]) + 1.25f) / 255);
	}`,
	Kernels: []spec.Kernel{{Name: "paint", Params: []spec.Param{
		{Name: "out", Kind: spec.Image2D, Access: spec.WriteOnly}, {Name: "in", Kind: spec.Global, Size: 4, Access: spec.ReadOnly},
	}}},
}).Kernel("paint")

func TestKernelBetweenOpenGLObjects(t *testing.T) {
	lib := fakecl.Load(t, fakecl.GLSharing)
	if lib == nil {
		return
	}
	for n, gl := range []glshare.GL{glx, egl, wgl, cgl} {
		var options []rt.QueueOption
		if n == 1 {
			options = append(options, rt.OutOfOrder())
		}
		q := keep(glshare.Open(gl, options...))(t)
		in := keep(glshare.Buffer[rt.Vec4[uint8]](q, fakecl.GLBuffer, glshare.ReadOnly))(t)
		out := keep(glshare.Texture[*rt.Image2D](q, texture2D, fakecl.GLTexture2D, 1, glshare.WriteOnly))(t)
		require.Equal(t, 16, in.Len())
		require.Equal(t, rt.Box{Width: 8, Height: 2, Depth: 1}, out.Bounds())

		copy(lib.GLBytes(fakecl.GLBuffer), bytes.Repeat([]byte{byte(n), 10}, 32))
		launch := func() error { return paint.Launch(q.Over(16), rt.ImageArg(out), rt.BufferArg(in)) }
		require.NoError(t, glshare.With(q, launch, in, out))
		require.Equal(t, bytes.Repeat([]byte{byte(n + 1), 11}, 32), lib.GLBytes(fakecl.GLTexture2D))
	}
}

func TestAcquireAndRelease(t *testing.T) {
	lib := fakecl.Load(t, fakecl.GLSharing)
	if lib == nil {
		return
	}
	q := keep(glshare.Open(glx))(t)
	volume := keep(glshare.Texture[*rt.Image3D](q, texture3D, fakecl.GLTexture3D, 0, glshare.ReadWrite))(t)
	screen := keep(glshare.Renderbuffer(q, fakecl.GLRenderbuffer, glshare.ReadWrite))(t)
	var filled, released rt.Event
	require.NoError(t, glshare.Acquire(q, volume, screen))
	require.NoError(t, screen.Fill(q.Record(&filled), rt.Color{G: 1}))
	require.NoError(t, glshare.Release(q.After(&filled).Record(&released), volume, screen))
	require.NoError(t, released.Wait(t.Context()))
	require.Equal(t, bytes.Repeat([]byte{0, 255, 0, 0}, 16), lib.GLBytes(fakecl.GLRenderbuffer))
	require.NoError(t, glshare.Acquire(q))

	// The fake refuses to acquire twice, so With must have released each time.
	mine := errors.New("mine")
	require.ErrorIs(t, glshare.With(q, func() error { return mine }, screen), mine)
	require.Panics(t, func() { _ = glshare.With(q, func() error { panic(mine) }, screen) })
	require.NoError(t, glshare.With(q, func() error { return nil }, screen))

	plain := keep(q.Device().Open())(t)
	for _, c := range []struct {
		err, kind error
		text      string
	}{
		{errorOf(glshare.Open(glshare.GLX(1, 1))), cl.InvalidGLSharegroupReference, "share with OpenGL on"},
		{errorOf(glshare.Buffer[byte](plain, fakecl.GLBuffer, glshare.ReadWrite)), cl.InvalidContext, "open the queue with package glshare"},
		{errorOf(glshare.Buffer[byte](q, 99, glshare.ReadWrite)), cl.InvalidGLObject, "buffer 99"},
		{errorOf(glshare.Buffer[[3]byte](q, fakecl.GLBuffer, glshare.ReadWrite)), rt.ErrArgument, "no whole number"},
		{errorOf(glshare.Buffer[byte](q, fakecl.GLBuffer, 9)), rt.ErrArgument, "access"},
		{errorOf(glshare.Buffer[byte](nil, fakecl.GLBuffer, glshare.ReadWrite)), rt.ErrArgument, "nil"},
		{errorOf(glshare.Texture[*rt.Image2D](q, texture3D, fakecl.GLTexture3D, 0, glshare.ReadOnly)), rt.ErrArgument, "is no Image2D"},
		{errorOf(glshare.Texture[*rt.Image2D](q, texture2D, fakecl.GLTexture2D, -1, glshare.ReadOnly)), rt.ErrArgument, "level"},
		{glshare.Acquire(q, keep(rt.NewBuffer[byte](q, 1))(t)), cl.InvalidGLObject, "acquire"},
		{glshare.Acquire(plain, screen), rt.ErrArgument, "another context"},
		{glshare.Acquire(q, screen, nil), rt.ErrArgument, "object 2 is nil"},
		{glshare.Release(q, (*rt.Image2D)(nil)), rt.ErrArgument, "nil"},
		{glshare.Release(nil, screen), rt.ErrArgument, "nil"},
		{glshare.With(q, nil), rt.ErrArgument, "nil"},
	} {
		require.ErrorIs(t, c.err, c.kind)
		require.ErrorContains(t, c.err, c.text)
	}
}

func TestEachCallFailing(t *testing.T) {
	lib := fakecl.Load(t, fakecl.GLSharing)
	if lib == nil {
		return
	}
	q := keep(glshare.Open(glx))(t)
	lib.Sweep(t, func(r *fakecl.Run) { fakecl.Value(glshare.NewContext(glx, q.Device()))(r) })
	lib.Sweep(t, func(r *fakecl.Run) {
		r.Do(glshare.With(q, func() error { return nil },
			fakecl.Value(glshare.Buffer[byte](q, fakecl.GLBuffer, glshare.ReadWrite))(r),
			fakecl.Value(glshare.Texture[*rt.Image2D](q, texture2D, fakecl.GLTexture2D, 1, glshare.ReadWrite))(r),
			fakecl.Value(glshare.Renderbuffer(q, fakecl.GLRenderbuffer, glshare.ReadWrite))(r)))
	})
}
