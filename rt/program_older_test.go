package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

func TestOlderBinaryLacksTheChecksThatEveryLaunchNeeds(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	s := specOfText(t, `kernel void lane(global int *a, global const int *data, int n) { int4 v = 7; a[1] = v[data[0]]; }`)
	q := open(t)
	p := embedProgram(t, withBinaries(s, olderBinary(t, q, s)))
	requireStored(t, q, p, "lane", 3, 0, 0, 7)
	_, err := storeAt(q, p, "lane", 9, 0)
	require.ErrorAs(t, err, new(*rt.AccessError))
}
