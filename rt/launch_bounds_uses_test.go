package rt_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// kernelOf returns the kernel k of a program.
func kernelOf(t *testing.T, text string) *rt.Kernel {
	t.Helper()
	p, err := source.Load(fstest.MapFS{"k.cl": {Data: []byte(text)}}, source.Config{}, "k.cl")
	require.NoError(t, err)
	closeLater(t, p)
	return p.Kernel("k")
}

func TestSureReadOfWriteOnlyMemoryIsRefused(t *testing.T) {
	q := open(t)
	out, index := zeroed[int32](t, q, 4, rt.WriteOnly()), zeroed[int32](t, q, 4)
	for _, read := range []string{
		"index[i] = out[i]", "out[i] += 2", "out[i]++", "atomic_add(out, 1)", "atomic_inc(&out[index[i]])",
		"if (out[i]) index[i] = 1", "index[i] = vload2(0, out).x",
	} {
		k := kernelOf(t, "kernel void k(global int *out, global int *index, int from) {\n"+
			"int i = get_global_id(0); if (i >= from) {"+read+";} else out[i] = 1; }")
		from := int32(3)
		err := k.Launch(q.Over(4), rt.BufferArg(out), rt.BufferArg(index), rt.ValueArg(&from))
		require.EqualError(t, err, "kernel k: parameter out: the buffer is write-only, but work-item 3 would read it at k.cl:2", read)
		require.ErrorIs(t, err, rt.ErrArgument)
	}
}

func TestWriteOnlyMemoryThatIsNotRead(t *testing.T) {
	q := open(t)
	k := kernelOf(t, `kernel void k(global int *out, int adds) {
		int i = get_global_id(0);
		if (adds) out[i] += i; else out[i] = i;
	}`)
	out, adds := zeroed[int32](t, q, 4, rt.WriteOnly()), int32(0)
	launch := func() error { return k.Launch(q.Over(4), rt.BufferArg(out), rt.ValueArg(&adds)) }
	require.NoError(t, launch())
	require.Equal(t, []int32{0, 1, 2, 3}, download(t, q, out))
	adds = 1
	refused(t, launch(), rt.ErrArgument, "write-only")
}

// overlapping launches a kernel with a body, over n work-items. Its parameters are dst, src, n and m.
func overlapping(t *testing.T, q *rt.Queue, body string) func(dst, src *rt.Buffer[int32], n, m int32) error {
	k := kernelOf(t, "kernel void k(global int *dst, global const int *src, int n, int m) {\nint i = get_global_id(0);\n"+body+"\n}")
	return func(dst, src *rt.Buffer[int32], n, m int32) error {
		return k.Launch(q.Over(int(n)), rt.BufferArg(dst), rt.BufferArg(src), rt.ValueArg(&n), rt.ValueArg(&m))
	}
}

func TestStencilInPlaceIsRefused(t *testing.T) {
	q := open(t)
	blur := overlapping(t, q, "dst[i] = src[max(i - 1, 0)] + src[i];")
	a, b := upload(t, q, count(1, 4096)), zeroed[int32](t, q, 4096)
	for range 2 {
		require.NoError(t, blur(b, a, 4096, 0))
		err := blur(a, a, 4096, 0)
		require.EqualError(t, err, "kernel k: k.cl:3: work-item 1 would read src[0], "+
			"which work-item 0 writes as dst[0] at k.cl:3; pass memory that does not overlap")
		require.ErrorIs(t, err, rt.ErrArgument)
	}
	require.NoError(t, blur(a, a, 1, 0), "one work-item cannot race")
	require.Equal(t, []int32{2, 2, 3}, download(t, q, a)[:3])
}

func TestOverlapsThatRace(t *testing.T) {
	q := open(t)
	a := zeroed[int32](t, q, 1<<16)
	for _, body := range []string{
		"dst[i] = src[n - 1 - i];",
		"dst[i] = src[i] - src[0];",
		"dst[i] = src[i % 256 * 256 + i / 256];",
		"int sum = 0; for (int k = 0; k < 256; k++) sum += src[i / 256 * 256 + k]; dst[i] = sum;",
		"if (i == n - 1) dst[0] = src[1]; else if (i == 77) dst[1] = 5;",
		"dst[i] = ((global const char *)src)[i];",
	} {
		require.ErrorContains(t, overlapping(t, q, body)(a, a, 1<<16, 0), "does not overlap", body)
	}
}

func TestOverlapOfSubBuffers(t *testing.T) {
	q := open(t)
	const part = 1024 // Every device can start a sub-buffer at so many ints.
	move := overlapping(t, q, "dst[i] = src[i + m];")
	arena := upload(t, q, count(0, 4*part))
	middle := subBuffer(t, arena, part, 2*part)
	refused(t, move(middle, arena, part+1, 0), rt.ErrArgument, "work-item 1024 would read src[1024], which work-item 0 writes as dst[0]")
	refused(t, move(arena, middle, 2*part, 0), rt.ErrArgument, "work-item 0 would read src[0], which work-item 1024 writes as dst[1024]")
	require.NoError(t, move(middle, arena, 2*part, part), "each element is copied to itself")
	require.NoError(t, move(arena, arena, part, 3*part), "the parts are separate")
	require.Equal(t, slices.Concat(count(3*part, part), count(part, 3*part)), download(t, q, arena))
}

func TestOverlapsThatAreLegal(t *testing.T) {
	q := open(t)
	for body, want := range map[string][]int32{
		"dst[i] = 2 * src[i];": {2, 4, 6, 8},
		"if (i < 2) { int x = src[2 * i], y = src[2 * i + 1]; dst[2 * i] = y; dst[2 * i + 1] = x; }": {2, 1, 4, 3},
		"if (i % 2) dst[i] = src[i - 1];":                       {1, 1, 3, 3},
		"int v = src[(i + 1) % n]; dst[i] = m ? v : 7;":         {7, 7, 7, 7},
		"if (i == 0) for (; ++i < n;) dst[i] = src[i - 1] + 5;": {1, 6, 11, 16},
	} {
		a := upload(t, q, count(1, 4))
		require.NoError(t, overlapping(t, q, body)(a, a, 4, 0), body)
		require.Equal(t, want, download(t, q, a), body)
	}
}

func TestOverlapInAKernelThatSynchronizes(t *testing.T) {
	q := open(t)
	const header = "kernel void k(global int *dst, global const int *src) { int i = get_global_id(0), v = src[3 - i]; "
	a := upload(t, q, count(1, 4))
	launch := func(text string) error {
		return kernelOf(t, text).Launch(q.Over(4).Group(4), rt.BufferArg(a), rt.BufferArg(a))
	}
	require.NoError(t, launch("void wait() { barrier(CLK_GLOBAL_MEM_FENCE); }\n"+header+"wait(); dst[i] = v; }"))
	require.Equal(t, []int32{4, 3, 2, 1}, download(t, q, a))
	require.NoError(t, launch(header+"((volatile global int *)dst)[i] = v; }"))
	require.NoError(t, launch("typedef volatile int shared;\n"+header+"((global shared *)dst)[i] = v; }"))
	require.NoError(t, launch(header+"atomic_xchg(dst + i, v); }"))
	refused(t, launch("kernel void other(volatile global int *a) { atomic_inc(a); }\n"+header+"dst[i] = v; }"), rt.ErrArgument, "overlap")
}

func TestReadsPastAnOverreadParameterAreNotRefused(t *testing.T) {
	q := open(t)
	const kernel = "kernel void k(global int *out, global int *in, int at) { out[0] = in[1] + 1; in[at] = 0; }"
	out, in, at := zeroed[int32](t, q, 1), upload(t, q, []int32{5}), int32(0)
	launch := func(k *rt.Kernel) error {
		return k.Launch(q.Over(1), rt.BufferArg(out), rt.BufferArg(in), rt.ValueArg(&at))
	}
	refused(t, launch(kernelOf(t, kernel)), rt.ErrOutOfBounds, "but in has 1 element; if the value is harmless, add //clbindgen:overread in")
	k := kernelOf(t, "//clbindgen:overread in\n"+kernel)
	require.NoError(t, launch(k))
	require.Equal(t, []int32{1}, download(t, q, out))
	at = 1
	requireOutOfBounds(t, launch(k), "kernel k: k.cl:2: work-item 0 would write in[1], but in has 1 element")
}

func TestBoundsOfAVariable(t *testing.T) {
	q := open(t)
	k := kernelOf(t, "constant int table[3] = {4, 5, 6};\nkernel void k(global int *a, int n) { a[0] = table[n]; }")
	a, n := zeroed[int32](t, q, 1), int32(2)
	require.NoError(t, k.Launch(q.Over(1), rt.BufferArg(a), rt.ValueArg(&n)))
	require.Equal(t, []int32{6}, download(t, q, a))
	n = 3
	requireOutOfBounds(t, k.Launch(q.Over(1), rt.BufferArg(a), rt.ValueArg(&n)),
		"kernel k: k.cl:2: work-item 0 would read table[3], but table has 3 elements")
}
