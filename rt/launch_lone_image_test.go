package rt_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

const loneImageKernels = `
kernel void paint(write_only image1d_buffer_t m, int value) { write_imagei(m, (int)get_global_id(0), (int4)value); }
kernel void paint_beside(global int *unused, write_only image1d_buffer_t m, int value) { write_imagei(m, (int)get_global_id(0), (int4)value); }
kernel void look(read_only image1d_buffer_t m) { if (read_imagei(m, (int)get_global_id(0)).x < 0) printf("negative\n"); }
kernel void gather(global int4 *out, read_only image1d_buffer_t m) { int i = get_global_id(0); out[i] = read_imagei(m, i); }`

var rgbaInt = rt.FormatOf(rt.OrderRGBA, rt.ChannelInt32)

func TestImageOverABufferAsTheOnlyMemory(t *testing.T) {
	const pixels, n = 16, 64
	p, q := loadText(t, loneImageKernels), open(t)
	pool := owned(rt.NewPool(q, 1<<20))(t)
	buffers := map[string]func(*testing.T) *rt.Buffer[int32]{
		"plain":     func(t *testing.T) *rt.Buffer[int32] { return upload(t, q, count(0, n)) },
		"zero copy": func(t *testing.T) *rt.Buffer[int32] { return upload(t, q, count(0, n), rt.ZeroCopy()) },
		"pooled":    func(t *testing.T) *rt.Buffer[int32] { return upload(t, q, count(0, n), rt.Pooled(pool)) },
		"SVM": func(t *testing.T) *rt.Buffer[int32] {
			if !q.Device().Info().SVM.CoarseBuffer {
				t.Skip("the device has no shared virtual memory")
			}
			if onPlatform(q, "NVIDIA") {
				refused(t, errorOf(rt.NewImage1DBuffer(q, rt.RGBA8, zeroed[int32](t, q, n, rt.SVM()))), errors.ErrUnsupported, "shared virtual memory")
				t.Skip("NVIDIA has no images over shared virtual memory")
			}
			return upload(t, q, count(0, n), rt.SVM())
		},
		"imported": func(t *testing.T) *rt.Buffer[int32] {
			b, _ := importAt(t, q, 0, count(0, n))
			return b
		},
	}
	for name, newBuffer := range buffers {
		t.Run(name, func(t *testing.T) {
			b, out := newBuffer(t), zeroed[int32](t, q, n)
			image := owned(rt.NewImage1DBuffer(q, rgbaInt, b))(t)
			require.NoError(t, p.Kernel("look").Launch(q.Over(pixels), rt.ImageArg(image)))
			require.NoError(t, p.Kernel("gather").Launch(q.Over(pixels), rt.BufferArg(out), rt.ImageArg(image)))
			require.Equal(t, count(0, n), download(t, q, out))

			three := int32(3)
			require.NoError(t, p.Kernel("paint").Launch(q.Over(pixels), rt.ImageArg(image), rt.ValueArg(&three)))
			require.Equal(t, slices.Repeat([]int32{3}, n), download(t, q, b))

			// An empty buffer is no memory to a driver.
			for i, beside := range []*rt.Buffer[int32]{out, rt.Null[int32](), out} {
				value := int32(4 + i)
				require.NoError(t, p.Kernel("paint_beside").Launch(q.Over(pixels), rt.BufferArg(beside), rt.ImageArg(image), rt.ValueArg(&value)))
				require.Equal(t, slices.Repeat([]int32{value}, n), download(t, q, b))
			}

			// Transfers and fills have the image as their only memory too.
			require.NoError(t, rt.WriteImage(q, image, count(7, n)))
			require.Equal(t, count(7, n), pixelsOf[int32](t, q, image))
			require.NoError(t, image.Fill(q, rt.Color{R: 1, G: 1, B: 1, A: 1}))
			require.Equal(t, slices.Repeat([]int32{1}, n), download(t, q, b))
		})
	}
}

func TestLoneImageWithoutChecksWorksOrIsRefused(t *testing.T) {
	p, q := loadText(t, `
//clbindgen:unchecked
kernel void unchecked(global int *unused, write_only image1d_buffer_t m) { write_imagei(m, 0, (int4)3); }
kernel void idle(global int *unused, write_only image1d_buffer_t m) {}`), open(t)
	for kernel, want := range map[string]int32{"unchecked": 3, "idle": 0} {
		b := zeroed[int32](t, q, 4)
		image := rt.ImageArg(owned(rt.NewImage1DBuffer(q, rgbaInt, b))(t))
		err := p.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(rt.Null[int32]()), image)
		if err != nil {
			t.Log(err)
			require.True(t, onPlatform(q, "Portable Computing Language"), err)
			refused(t, err, errors.ErrUnsupported, "parameter m", "also pass the kernel a buffer")
			require.NoError(t, p.Kernel(kernel).Launch(q.Over(1), rt.BufferArg(zeroed[int32](t, q, 1)), image))
		}
		require.Equal(t, want, download(t, q, b)[0])
	}
}
