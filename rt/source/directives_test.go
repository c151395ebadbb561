package source_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

func loadWithDirective(directive string) (*rt.Program, error) {
	text := "\n" + directive + "\nkernel void shift(global int *out, global const int *in, int by) { out[get_global_id(0)] = in[get_global_id(0) + by]; }"
	return source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{}, "k.cl")
}

func TestOverread(t *testing.T) {
	q := open(t)
	in, err := rt.Upload(q, []int32{1, 2, 3})
	require.NoError(t, err)
	out, err := rt.Upload(q, []int32{9, 9, 9})
	require.NoError(t, err)
	shift := func(directive string) error {
		p, err := loadWithDirective(directive)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, p.Close()) })
		by := int32(1)
		return p.Kernel("shift").Launch(q.Over(3), rt.BufferArg(out), rt.BufferArg(in), rt.ValueArg(&by))
	}
	require.Error(t, shift(""))
	require.NoError(t, shift("//clbindgen:overread in"))
	got, err := rt.Download(q, out)
	require.NoError(t, err)
	require.Equal(t, []int32{2, 3, 0}, got)
}

func TestOverreadNeedsPointers(t *testing.T) {
	_, err := loadWithDirective("//clbindgen:overread in, by")
	require.ErrorAs(t, err, new(*parser.Error))
	require.EqualError(t, err, "k.cl:2:22: by cannot be overread: it is not a pointer")
}

func loadText(t *testing.T, text string, options ...string) *rt.Program {
	t.Helper()
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{Options: options}, "k.cl")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Close()) })
	return p
}

func TestFaultsInDirectives(t *testing.T) {
	for directive, want := range map[string]string{
		"requires by > 0":          "k.cl:2:1: unknown directive //clbindgen:requires; did you mean require?",
		"require len(inn) > 0":     "k.cl:2:25: inn is neither a parameter nor a constant",
		"require in > 0":           "k.cl:2:21: in is a pointer; did you mean len(in)?",
		"global get_local_size(0)": "is known only once the size is",
		"group 0":                  "a group size must be from 1",
		"const ABSENT":             "constant ABSENT",
	} {
		_, err := loadWithDirective("//clbindgen:" + directive)
		require.ErrorAs(t, err, new(*parser.Error))
		require.ErrorContains(t, err, want)
	}
}

func TestRequire(t *testing.T) {
	const kernel = `
		#define LIMIT 6
		typedef struct { uchar tag; struct { short row_count; }; float2 scale; } shape;
		kernel void k(global float2 *a, global void *raw, local int *tmp, int n, ulong big, float f, shape s, read_only image2d_t image) {}`
	type shape struct {
		Tag   uint8
		Rows  int16
		_     [4]byte
		Scale rt.Vec2[float32]
	}
	q := open(t)
	image, err := rt.UploadImage2D(q, rt.RFloat, 2, 1, []float32{5, 6})
	require.NoError(t, err)
	defer func() { require.NoError(t, image.Close()) }()
	args := []rt.Arg{
		bufferOf[float32](t, q), bufferOf[int16](t, q), rt.LocalArg(rt.Local[byte](12)), value(int32(-3)), value(uint64(math.MaxUint64)),
		value(float32(0.1)), value(shape{Tag: 200, Rows: -7, Scale: rt.Vec2[float32]{Y: -2.5}}), rt.ImageArg(image),
	}
	// All the kernels are in one program, so that it is built once.
	conditions := map[string]bool{
		"len(a) == 8 && len(raw) == 16 && len(tmp) == 3": true,
		"len(a) <= LIMIT": false,
		"min(n, 1, 2) == -3 && max(-n, ^n) == 3 && n % 2 == -1":        true,
		"n == -3 || 1 / (n + 3) > 0":                                   true,
		"!(1 / (n + 3) > 0)":                                           false,
		"n << 62 != 0":                                                 false,
		"big > 1 << 62 && big != n":                                    true,
		"big + 1 != 5":                                                 false,
		"f == 0.1 && f * n < -0.29 && int(-f * 100) == -10":            true,
		"f / 0.0000001 < 5":                                            false,
		"s.tag == 200 && s.row_count == s.RowCount && s.row_count < 0": true,
		"s.scale.y == -2.5 && (s.scale.x == 0) == (n < 0)":             true,
		"get_image_width(image) > get_image_height(image)":             true,
		"get_global_size(0) == 8 && get_local_size(0) == 4":            true,
		"get_local_size(0) <= len(tmp)":                                false,
	}
	head, signature, _ := strings.Cut(kernel, "kernel void k")
	text, names := head, map[string]string{}
	for condition := range conditions {
		names[condition] = fmt.Sprint("k", len(names))
		text += "\n//clbindgen:require " + condition + "\nkernel void " + names[condition] + signature
	}
	p := loadText(t, text)
	for _, p := range []*rt.Program{p, throughBinary(t, q, p)} {
		for condition, holds := range conditions {
			k := p.Kernel(names[condition])
			if err := k.Launch(q.Over(8).Group(4), args...); holds {
				require.NoError(t, err, condition)
			} else {
				require.ErrorIs(t, err, rt.ErrArgument, condition)
				require.ErrorContains(t, err, "requires "+condition)
			}
			require.ErrorContains(t, k.Launch(q.Over(8), args[1:]...), "takes 8 arguments")
		}
	}
	require.NoError(t, q.Finish(t.Context()))
}

// sizes writes the sizes that it runs with.
const sizes = `
kernel void sizes(global int *out, global const int *bias, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    if (i == 0) out[0] = get_local_size(0) + (bias ? bias[0] : 0);
}`

func launchSizes(t *testing.T, q *rt.Queue, p *rt.Program, l rt.Launch, n int32) (int32, error) {
	out := upload(t, q, int32(0))
	if err := p.Kernel("sizes").Launch(l, rt.BufferArg(out), rt.BufferArg(nil), rt.ValueArg(&n)); err != nil {
		return 0, err
	}
	got, err := rt.Download(q, out)
	return got[0], err
}

func TestGroupGlobalAndOptional(t *testing.T) {
	q := open(t)
	p := loadText(t, "//clbindgen:optional bias\n//clbindgen:group SIDE\n//clbindgen:global n\n//clbindgen:roundup"+sizes, "-DSIDE=16")
	group, err := launchSizes(t, q, p, q.Over(100), 100)
	require.NoError(t, err)
	require.EqualValues(t, 16, group)
	fill := loadText(t, "//clbindgen:global len(a)\nkernel void fill(global float *a) { a[get_global_id(0)] = 1; }").Kernel("fill")
	require.ErrorContains(t, fill.Launch(q.Over(8), bufferOf[float32](t, q)), "covers only part of the kernel's own, 16")

	group, err = launchSizes(t, q, throughBinary(t, q, p), q.Over(32), 32)
	require.NoError(t, err)
	require.EqualValues(t, 16, group)

	wider, err := p.With("-DSIDE=32")
	require.NoError(t, err)
	defer func() { require.NoError(t, wider.Close()) }()
	require.ErrorContains(t, wider.Build(t.Context(), q), "constant SIDE")
}

func TestTunedMacrosInDirectives(t *testing.T) {
	q := open(t)
	p := loadText(t, `//clbindgen:tune SIDE = 8, 16
		#ifndef SIDE
		#define SIDE 8
		#endif
		//clbindgen:optional bias
		//clbindgen:group SIDE
		//clbindgen:require n >= SIDE`+sizes)
	wider, err := p.With("-DSIDE=16")
	require.NoError(t, err)
	defer func() { require.NoError(t, wider.Close()) }()
	group, err := launchSizes(t, q, p, q.Over(8), 8)
	require.NoError(t, err)
	require.EqualValues(t, 8, group)
	_, err = launchSizes(t, q, p, q.Using(wider).Over(16), 8)
	require.ErrorContains(t, err, "requires n >= SIDE")
	group, err = launchSizes(t, q, wider, q.Over(16), 16)
	require.NoError(t, err)
	require.EqualValues(t, 16, group)
}

func TestAnotherBodyKeepsItsOwnDirectives(t *testing.T) {
	q := open(t)
	binding := loadText(t, "//clbindgen:optional bias\n//clbindgen:require n > 4"+sizes)
	body := loadText(t, "//clbindgen:group 4\n//clbindgen:require n < 12"+sizes)
	for n, want := range map[int32]string{4: "requires n > 4", 12: "requires n < 12"} {
		_, err := launchSizes(t, q, binding, q.Using(body).Over(int(n)), n)
		require.ErrorContains(t, err, want)
	}
	group, err := launchSizes(t, q, binding, q.Using(body).Over(8), 8)
	require.NoError(t, err)
	require.EqualValues(t, 4, group)
}

func TestSkip(t *testing.T) {
	p := loadText(t, "//clbindgen:skip\nkernel void a(size_t n) {}\n//clbindgen:skip\nkernel void b(int n) {}\n//clbindgen:name Other\nkernel void c(int n) {}")
	require.Len(t, p.Kernels(), 1)
	require.Equal(t, "c", p.Kernels()[0].Name)
}

func TestAGuardRoundsUpToTheGroupWithoutAllocating(t *testing.T) {
	q := open(t)
	k := loadText(t, `//clbindgen:group 16
		//clbindgen:require len(a) >= n && get_local_size(0) == 16
		kernel void fill(global int *a, int n) { int i = get_global_id(0); if (i < n) a[i] = 7; }`).Kernel("fill")
	a := upload[int32](t, q, 0, 0, 0, 0)
	require.Zero(t, testing.AllocsPerRun(100, func() {
		n := int32(3)
		if err := k.Launch(q.Over(3), rt.BufferArg(a), rt.ValueArg(&n)); err != nil {
			t.Fatal(err)
		}
	}))
	got, err := rt.Download(q, a)
	require.NoError(t, err)
	require.Equal(t, []int32{7, 7, 7, 0}, got)
}
