//go:build linux

package rt_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt"
)

// Neither PoCL nor Oclgrind has depth images.
func TestDepthImages(t *testing.T) {
	if fakecl.Load(t, fakecl.DepthImages) == nil {
		return
	}
	q := open(t)
	formats, err := rt.ImageFormats[*rt.Image2DDepth](q)
	require.NoError(t, err)
	require.Equal(t, []rt.ImageFormat{rt.FormatOf(rt.OrderDepth, rt.ChannelUnorm16), rt.FormatOf(rt.OrderDepth, rt.ChannelFloat)}, formats)
	colors, err := rt.ImageFormats[*rt.Image2D](q)
	require.NoError(t, err)
	require.NotContains(t, colors, formats[0])
	require.NotContains(t, colors, rt.FormatOf(0x410E, rt.ChannelUnorm8), "a vendor's format")

	flat, layers := owned(rt.NewImage2DDepth(q, rt.ChannelFloat, 2, 1))(t), owned(rt.NewImage2DArrayDepth(q, rt.ChannelFloat, 2, 1, 2))(t)
	require.NoError(t, flat.Fill(q, rt.Color{R: 0.5}))
	require.NoError(t, rt.CopyImageAt(q, layers, [3]int{0, 0, 1}, flat, flat.Bounds()))
	require.Equal(t, []float32{0, 0, 0.5, 0.5}, pixelsOf[float32](t, q, reimport[*rt.Image2DArrayDepth](t, q, layers)))
	refused(t, errorOf(rt.ImportImage[*rt.Image2D](q, raw(flat.Export())(t))), rt.ErrArgument, "Depth Float")
	refused(t, errorOf(rt.NewImage2DDepth(q, rt.ChannelInt8, 1, 1)), errors.ErrUnsupported, "Depth Int8")
}

func TestDeviceWithoutImages(t *testing.T) {
	if fakecl.Load(t, fakecl.NoImages) == nil {
		return
	}
	q := open(t)
	for _, err := range []error{
		errorOf(rt.NewImage2D(q, rt.RGBA8, 1, 1)), errorOf(rt.NewImage1DBuffer(q, rt.R8, zeroed[byte](t, q, 1))),
		errorOf(rt.ImageFormats[*rt.Image2D](q)), errorOf(rt.NewSampler(q, rt.Sampling{})),
	} {
		refused(t, err, errors.ErrUnsupported, "does not support images")
	}
}
