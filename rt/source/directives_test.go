package source_test

import (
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
