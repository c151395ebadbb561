package glshare

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// Access says what kernels may do with a shared object.
type Access uint8

// The kinds of access, which launches check as for [rt.ReadOnly] and [rt.WriteOnly].
const (
	ReadWrite Access = iota
	ReadOnly
	WriteOnly
)

// Object is a buffer or image that this package made.
type Object interface {
	Export() (cl.Mem, error)
	Close() error
}

// Buffer shares an OpenGL buffer object, which must hold a whole number of T.
func Buffer[T any](q *rt.Queue, buffer uint32, access Access) (*rt.Buffer[T], error) {
	return share(q, "buffer", buffer, access, rt.ImportBuffer[T], cl.Context.CreateFromGLBuffer)
}

// Renderbuffer shares an OpenGL renderbuffer of colors.
func Renderbuffer(q *rt.Queue, renderbuffer uint32, access Access) (*rt.Image2D, error) {
	return share(q, "renderbuffer", renderbuffer, access, rt.ImportImage[*rt.Image2D], cl.Context.CreateFromGLRenderbuffer)
}

// Texture shares one mipmap level of an OpenGL texture. The target is OpenGL's
// constant, and I must suit it: *rt.Image2D for GL_TEXTURE_2D, a rectangle or a
// face of a cube map, *rt.Image3D for GL_TEXTURE_3D, and so on.
func Texture[I rt.ImageType](q *rt.Queue, target, texture uint32, level int, access Access) (I, error) {
	if level < 0 || level > math.MaxInt32 {
		return nil, fmt.Errorf("share OpenGL texture %d: %w: mipmap level %d", texture, rt.ErrArgument, level)
	}
	return share(q, "texture", texture, access, rt.ImportImage[I], func(c cl.Context, flags cl.MemFlag, name uint32) (cl.Mem, error) {
		return c.CreateFromGLTexture(flags, target, int32(level), name)
	})
}

func share[O Object](q *rt.Queue, kind string, name uint32, access Access,
	wrap func(*rt.Queue, cl.Mem) (O, error), create func(cl.Context, cl.MemFlag, uint32) (cl.Mem, error),
) (none O, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("share OpenGL %s %d: %w", kind, name, err)
		}
	}()
	flags, known := map[Access]cl.MemFlag{ReadWrite: cl.MemReadWrite, ReadOnly: cl.MemReadOnly, WriteOnly: cl.MemWriteOnly}[access]
	if !known {
		return none, fmt.Errorf("%w: unknown access %d", rt.ErrArgument, access)
	}
	if err := check(q.Device()); err != nil {
		return none, err
	}
	var handle cl.Mem
	// The queue keeps its context alive, even one that is closed.
	err = rt.WithQueue(q, func(raw cl.Queue) error {
		c, err := cl.Value[cl.Context](raw, cl.QueueContext)
		if err == nil {
			handle, err = create(c, flags, name)
		}
		return err
	})
	if errors.Is(err, cl.InvalidContext) {
		return none, fmt.Errorf("%w; open the queue with package glshare", err)
	}
	if err != nil {
		return none, err
	}
	object, err := wrap(q, handle)
	if err = errors.Join(err, handle.Release()); err != nil {
		return none, errors.Join(err, object.Close())
	}
	return object, nil
}

// Acquire queues taking the objects from OpenGL, which must have done with
// them: call glFinish first, unless the device has cl_khr_gl_event.
func Acquire(q rt.Target, objects ...Object) error {
	return pass(q, "acquire", objects, cl.Queue.AcquireGLObjects)
}

// Release queues giving the objects back. OpenGL may use them once the command
// has ended, or at once if the device has cl_khr_gl_event.
func Release(q rt.Target, objects ...Object) error {
	return pass(q, "release", objects, cl.Queue.ReleaseGLObjects)
}

// With acquires the objects, calls f, and releases them even if f fails or
// panics. It returns when OpenGL may use them again. Call glFinish first, as
// for [Acquire].
func With(q *rt.Queue, f func() error, objects ...Object) (err error) {
	if f == nil {
		return fmt.Errorf("acquire OpenGL objects: %w: the function is nil", rt.ErrArgument)
	}
	if err := Acquire(q, objects...); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, Release(q, objects...), q.Finish(context.Background())) }()
	return f()
}

func pass(q rt.Target, verb string, objects []Object, enqueue func(cl.Queue, []cl.Mem, cl.Sync) error) (err error) {
	var handles []cl.Mem
	defer func() {
		for _, h := range handles {
			err = errors.Join(err, h.Release())
		}
		if err != nil {
			err = fmt.Errorf("%s OpenGL objects: %w", verb, err)
		}
	}()
	for i, o := range objects {
		if o == nil {
			return fmt.Errorf("%w: object %d is nil", rt.ErrArgument, i+1)
		}
		h, err := o.Export()
		if err != nil {
			return fmt.Errorf("object %d: %w", i+1, err)
		}
		handles = append(handles, h)
	}
	return rt.WithQueue(q, func(raw cl.Queue) error {
		if err := checkQueue(raw, handles); err != nil || len(handles) == 0 {
			return err
		}
		// The barriers order it among the commands of an out-of-order queue.
		if err := raw.Barrier(cl.Sync{}); err != nil {
			return err
		}
		if err := enqueue(raw, handles, cl.Sync{}); err != nil {
			return err
		}
		return raw.Barrier(cl.Sync{})
	})
}

// checkQueue refuses a queue that cannot share, and objects of another context.
func checkQueue(q cl.Queue, objects []cl.Mem) error {
	id, err := cl.Value[cl.Device](q, cl.QueueDevice)
	if err != nil {
		return err
	}
	d, err := rt.ImportDevice(id)
	if err != nil {
		return err
	}
	if err := check(d); err != nil {
		return err
	}
	want, err := cl.Value[cl.Context](q, cl.QueueContext)
	for i := 0; err == nil && i < len(objects); i++ {
		var c cl.Context
		if c, err = cl.Value[cl.Context](objects[i], cl.MemContext); err == nil && c != want {
			return fmt.Errorf("%w: object %d belongs to another context", rt.ErrArgument, i+1)
		}
	}
	return err
}
