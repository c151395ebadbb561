package safety_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

func TestOperands(t *testing.T) { testAccesses(t, "operands.cl") }

func TestPointersThatABuiltInConverts(t *testing.T) {
	probe := load(t, "//clbindgen:unchecked\nkernel void k(global float *p) { p[0] = vload_half(0, (global uchar *)p); }")
	err := probe.Build(t.Context(), open(t))
	if err != nil && regexp.MustCompile("ambiguous|incompatible pointer").MatchString(err.Error()) {
		t.Skip("this compiler refuses such calls")
	}
	require.NoError(t, err)
	testAccesses(t, "conversions.cl")
}

func TestBadAccessesGiveZeroAfterBadWrites(t *testing.T) {
	q := open(t)
	k := keep(source.Load(os.DirFS("testdata"), source.Config{}, "operands.cl"))(t).Kernel("spare_is_not_read")
	got, err := newArena(t, q).run(t, k, 100)
	require.ErrorIs(t, err, rt.ErrOutOfBounds)
	require.Equal(t, make([]int32, bufferLength), got)
}
