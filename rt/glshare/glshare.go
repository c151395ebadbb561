// Package glshare lets kernels use OpenGL's buffers and textures without a copy.
//
// It calls no OpenGL itself, so it works with any binding. Call it on the
// thread where the OpenGL context is current (see runtime.LockOSThread), and
// keep that context, and each shared object, alive and of the same size until
// what was made from it is closed. The driver trusts the OpenGL handles that it
// is given. Use a shared object only between [Acquire] and [Release].
//
// This package has been tested against a fake OpenCL library, and its refusal
// against drivers without sharing. It has not run with a real OpenGL driver.
package glshare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// GL names an OpenGL context, in the terms of its window system.
type GL struct{ properties []uintptr }

// GLX takes the results of glXGetCurrentContext and glXGetCurrentDisplay.
func GLX(context, display uintptr) GL {
	return GL{[]uintptr{cl.GLContext, context, cl.GLXDisplay, display}}
}

// EGL takes the results of eglGetCurrentContext and eglGetCurrentDisplay.
func EGL(context, display uintptr) GL {
	return GL{[]uintptr{cl.GLContext, context, cl.EGLDisplay, display}}
}

// WGL takes the results of wglGetCurrentContext and wglGetCurrentDC.
func WGL(context, dc uintptr) GL { return GL{[]uintptr{cl.GLContext, context, cl.WGLHDC, dc}} }

// CGL takes the result of CGLGetShareGroup.
func CGL(shareGroup uintptr) GL { return GL{[]uintptr{cl.CGLShareGroupApple, shareGroup}} }

// Supported reports whether d can share with OpenGL.
func Supported(d *rt.Device) bool {
	return d.Supports("cl_khr_gl_sharing") || d.Supports("cl_APPLE_gl_sharing")
}

func check(d *rt.Device) error {
	switch {
	case d == nil:
		return fmt.Errorf("%w: the queue or device is nil", rt.ErrArgument)
	case !Supported(d):
		return fmt.Errorf("%w: %s cannot share with OpenGL (no cl_khr_gl_sharing); copy through host memory instead", errors.ErrUnsupported, d)
	}
	return nil
}

// Open returns a queue in a new context that shares with gl, on the first
// device whose driver accepts it, GPUs first. The context is freed along with
// the queue and all that was made in it. If no device has the extension, the
// error is errors.ErrUnsupported.
func Open(gl GL, options ...rt.QueueOption) (*rt.Queue, error) {
	devices, err := rt.Devices()
	if err != nil {
		return nil, err
	}
	var gpus, others []*rt.Device
	for _, d := range devices {
		if d.Info().Type == rt.GPU {
			gpus = append(gpus, d)
		} else {
			others = append(others, d)
		}
	}
	if devices = slices.Concat(gpus, others); slices.ContainsFunc(devices, Supported) {
		devices = slices.DeleteFunc(devices, func(d *rt.Device) bool { return !Supported(d) })
	}
	var faults []error
	for _, d := range devices {
		c, err := NewContext(gl, d)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		q, err := c.Open(d, options...)
		if err = errors.Join(err, c.Close()); err != nil {
			return nil, errors.Join(err, q.Close())
		}
		return q, nil
	}
	return nil, errors.Join(faults...)
}

// NewContext returns a context on d that shares with gl, for a program that
// chooses its device or needs several queues.
func NewContext(gl GL, d *rt.Device) (*rt.Context, error) {
	if len(gl.properties) == 0 || slices.Contains(gl.properties, 0) {
		return nil, fmt.Errorf("share with OpenGL: %w: a handle is 0; is the OpenGL context current on this thread?", rt.ErrArgument)
	}
	if err := check(d); err != nil {
		return nil, err
	}
	platform, err := cl.Value[cl.Platform](d.Handle(), cl.DevicePlatform)
	if err != nil {
		return nil, fmt.Errorf("share with OpenGL on %s: %w", d, err)
	}
	handle, err := platform.CreateContext([]cl.Device{d.Handle()}, gl.properties...)
	if err != nil {
		return nil, fmt.Errorf("share with OpenGL on %s: %w", d, err)
	}
	c, err := rt.ImportContext(handle)
	if err = errors.Join(err, handle.Release()); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}
