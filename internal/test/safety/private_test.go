package safety_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

// A CPU driver runs several work-items in the lanes of a vector, and may interleave their private
// arrays. The checks must not make it mix those up.
func TestEachWorkItemKeepsItsPrivateArray(t *testing.T) {
	q := openStrict(t)
	const items = 64
	for _, c := range []struct{ declaration, element, helper string }{
		{"int t[16];", "t[%s]", ""},
		{"int t[1024];", "t[%s]", ""},
		{"int t[4][8];", "t[1][%s]", ""},
		{"int4 t[16];", "t[%s].y", ""},
		{"struct { float x; int y[16]; } t;", "t.y[%s]", ""},
		{"int t[16], *p = t;", "p[%s]", ""},
		{"int t[16];", "*at(t, %s)", "int *at(int *p, int i) { return p + i; }"},
		{"int t[16]; struct { int *p; } view = {t};", "view.p[%s]", ""},
	} {
		for _, between := range []string{"", "barrier(CLK_GLOBAL_MEM_FENCE);"} {
			k := load(t, fmt.Sprintf(`%s
kernel void k(global int *a) {
    %s
    int id = get_global_id(0), zero = a[id];
    for (int i = 0; i < 8; i++) %s = 10 * id + i;
    %s
    a[id] = %s;
}`, c.helper, c.declaration, fmt.Sprintf(c.element, "i + zero"), between, fmt.Sprintf(c.element, "zero + id % 8"))).Kernel("k")
			a := upload(t, q, make([]int32, items))
			require.NoError(t, k.Launch(q.Over(items), rt.BufferArg(a)))
			for id, got := range download(t, q, a) {
				require.EqualValues(t, 10*id+id%8, got, "%s %s", c.declaration, between)
			}
		}
	}
}
