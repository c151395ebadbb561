package source_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func upload[T any](t *testing.T, q *rt.Queue, elements ...T) *rt.Buffer[T] {
	b, err := rt.Upload(q, elements)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func bufferOf[T any](t *testing.T, q *rt.Queue) rt.Arg {
	return rt.BufferArg(upload(t, q, make([]T, 16)...))
}

func value[T any](v T) rt.Arg { return rt.ValueArg(&v) }

// throughBinary returns a program as it is after it has been saved and loaded.
func throughBinary(t *testing.T, q *rt.Queue, p *rt.Program) *rt.Program {
	data, err := p.Binary(t.Context(), q)
	require.NoError(t, err)
	loaded, err := rt.LoadBinaries(data)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, loaded.Close()) })
	return loaded
}

const typedKernels = `
typedef struct { int id; float2 at; } point;
typedef struct __attribute__((packed)) { uchar tag; float weight; } wire;
enum mode { FAST, SLOW };
kernel void scalar(float x) {}
kernel void choice(enum mode x) {}
kernel void record(point x) {}
kernel void floats(global float *x) {}
kernel void triples(global float3 *x) {}
kernel void halves(global half *x) {}
kernel void points(global point *x) {}
kernel void wires(global wire *x) {}
kernel void anything(global void *x) {}
kernel void scratch(local float *x) {}`

func TestLaunchByNameChecksTypes(t *testing.T) {
	type (
		metres float32
		point  struct {
			ID int32
			_  [4]byte
			At rt.Vec2[float32]
		}
		swapped struct {
			At rt.Vec2[float32]
			ID int32
			_  [4]byte
		}
		unpadded struct {
			ID   int32
			X, Y float32
		}
		wire struct {
			Tag    uint8
			Weight [4]byte
		}
	)
	q, p := open(t), loadText(t, typedKernels)
	// Each refusal follows a launch that passed, whose type the kernel remembers.
	cases := []struct {
		kernel string
		arg    rt.Arg
		want   string
	}{
		{"scalar", value(float32(1)), ""},
		{"scalar", value(int32(1)), "parameter x: is float, but was given a value of int32"},
		{"scalar", value(metres(1)), ""},
		{"scalar", bufferOf[metres](t, q), "takes a value, but was given a buffer"},
		{"scalar", value([4]byte{}), ""},
		{"choice", value(int32(1)), ""},
		{"choice", value(float32(1)), "a value of float32"},
		{"record", value(point{}), ""},
		{"record", value([16]byte{}), ""},
		{"record", value(swapped{}), "has the int id at byte 0, but source_test.swapped has none there"},
		{"record", value([4]int32{}), "has the float at[0] at byte 8"},
		{"floats", bufferOf[float32](t, q), ""},
		{"floats", bufferOf[float64](t, q), "is global float *, but was given a buffer of float64"},
		{"floats", bufferOf[rt.Vec4[float32]](t, q), ""},
		{"floats", bufferOf[complex64](t, q), ""},
		{"floats", bufferOf[int32](t, q), "a buffer of int32"},
		{"floats", bufferOf[byte](t, q), ""},
		{"floats", bufferOf[int8](t, q), "a buffer of int8"},
		{"floats", bufferOf[point](t, q), "of 4 bytes, but was given source_test.point, of 16"},
		{"triples", bufferOf[rt.Vec3[float32]](t, q), ""},
		{"triples", bufferOf[float32](t, q), ""},
		{"triples", bufferOf[[3]float32](t, q), "of 16 bytes, but was given [3]float32, of 12"},
		{"halves", bufferOf[rt.Half](t, q), ""},
		{"halves", bufferOf[uint16](t, q), ""},
		{"halves", bufferOf[float32](t, q), "a buffer of float32"},
		{"points", bufferOf[point](t, q), ""},
		{"points", bufferOf[byte](t, q), ""},
		{"points", bufferOf[unpadded](t, q), "of 16 bytes, but was given source_test.unpadded, of 12"},
		{"points", bufferOf[float32](t, q), "has the int id at byte 0"},
		{"wires", bufferOf[wire](t, q), ""},
		{"anything", bufferOf[point](t, q), ""},
		{"scratch", rt.LocalArg(rt.Local[float32](4)), ""},
		{"scratch", rt.LocalArg(rt.Local[byte](16)), ""},
		{"scratch", rt.LocalArg(rt.Local[int16](4)), "local memory of int16"},
	}
	for _, p := range []*rt.Program{p, throughBinary(t, q, p)} {
		for i, c := range cases {
			for range 2 {
				err := p.Kernel(c.kernel).Launch(q.Over(1), c.arg)
				if c.want == "" {
					require.NoError(t, err, "case %d", i)
					continue
				}
				require.ErrorIs(t, err, rt.ErrArgument, "case %d", i)
				require.ErrorContains(t, err, c.want)
			}
		}
	}
	require.NoError(t, q.Finish(t.Context()))
}
