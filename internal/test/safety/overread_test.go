package safety_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Only in is under //clbindgen:overread. It and other hold 1, 2 and 3, and memory that is
// not theirs follows. out[0] starts as 2.
func TestOverread(t *testing.T) {
	q := openStrict(t)
	for _, c := range []struct {
		name, body, fault string
		want              int32
	}{
		{name: "element", body: "out[0] = in[i] + in[i + 1] + in[-i];", want: 3},
		{name: "helper", body: "out[0] = get(in + 1, i) + get(other, i);", want: 3},
		{name: "stored pointer", body: "global int *p[2] = {other, in}; out[0] = 1 + p[i / 2][i + 1];", want: 1},
		{name: "part of a vector", body: "int2 v = ((global int2 *)in)[i / 2]; out[0] = 10 * v.x + v.y;", want: 30},
		{name: "lane", body: "out[0] = ((global int2 *)in)[i / 2].x;", want: 3},
		{name: "part of a vload", body: "int4 v = vload4(0, in + i - 1); out[0] = 100 * v.x + 10 * v.y + v.z + v.w;", want: 230},
		{name: "halves", body: "out[0] = vload_half4(i / 2, (global half *)in).x * 0x1p24f;", want: 3},
		{name: "write", body: "in[i + 1] = 1;", fault: "write in[3]"},
		{name: "atomic", body: "atomic_inc(in + i + 1);", fault: "write in[3]"},
		{name: "another buffer", body: "out[0] = get(in, i + 1) + get(other, i + 1);", fault: "read other[3]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := keep(source.Embed(spec.Program{
				Name: "overread",
				Source: "int get(global const int *p, int i) { return p[i]; }\n" +
					"kernel void k(global int *out, global int *in, global int *other) { int i = out[0]; " + c.body + " }",
				Lines: []spec.Lines{{Start: 1, File: "test.cl", Line: 1}},
				Kernels: []spec.Kernel{{Name: "k", Params: []spec.Param{
					{Name: "out", Kind: spec.Global, Size: 4},
					{Name: "in", Kind: spec.Global, Size: 4, Overread: true},
					{Name: "other", Kind: spec.Global, Size: 4},
				}}},
			}), nil)(t)
			part := func() rt.Arg { return rt.BufferArg(keep(upload(t, q, []int32{1, 2, 3, 9, 9, 9}).Sub(0, 3))(t)) }
			out := upload(t, q, []int32{2})
			require.NoError(t, program.Kernel("k").Launch(q.Over(1), rt.BufferArg(out), part(), part()))
			if err := q.Finish(t.Context()); c.fault != "" {
				require.ErrorContains(t, err, c.fault)
			} else {
				require.NoError(t, err)
				require.Equal(t, []int32{c.want}, download(t, q, out))
			}
		})
	}
}
