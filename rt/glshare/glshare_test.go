package glshare_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/glshare"
)

const texture2D, texture3D = 0x0DE1, 0x806F

func errorOf[T any](_ T, err error) error { return err }

// keep requires a resource, and closes it after the test.
func keep[T interface{ Close() error }](resource T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, resource.Close()) })
		return resource
	}
}

func TestRealDriversWithoutSharingRefuse(t *testing.T) {
	devices, err := rt.Devices()
	require.NoError(t, err)
	gl, refusing := glshare.GLX(1, 1), 0
	for _, d := range devices {
		if glshare.Supported(d) {
			continue // It would follow the made-up handles.
		}
		refusing++
		q := keep(d.Open())(t)
		b := keep(rt.NewBuffer[byte](q, 1))(t)
		for _, err := range []error{
			errorOf(glshare.NewContext(gl, d)),
			errorOf(glshare.Buffer[byte](q, 1, glshare.ReadWrite)),
			errorOf(glshare.Texture[*rt.Image2D](q, texture2D, 1, 0, glshare.ReadOnly)),
			errorOf(glshare.Renderbuffer(q, 1, glshare.WriteOnly)),
			glshare.Acquire(q, b), glshare.Release(q, b),
		} {
			require.ErrorIs(t, err, errors.ErrUnsupported)
			require.ErrorContains(t, err, d.String()+" cannot share with OpenGL")
		}
	}
	if refusing == len(devices) {
		require.ErrorIs(t, errorOf(glshare.Open(gl)), errors.ErrUnsupported)
	}
	for _, none := range []glshare.GL{{}, glshare.EGL(0, 1), glshare.CGL(0)} {
		require.ErrorIs(t, errorOf(glshare.Open(none)), rt.ErrArgument)
	}
}
