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

// The older binary's compiler was free to put each array at an odd address.
func TestOlderBinaryLacksTheAlignmentOfVariables(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	s := specOfText(t, `#define KERNEL(name) kernel void name(global int *a, global const int *data, int n)
constant uchar odd[3] = {1, 2, 3}, table[33] = {0, [16] = 5, [20] = 6};
KERNEL(wide) { int4 v = ((constant int4 *)table)[n] + data[0]; a[0] = odd[n]; a[1] = v.x * v.y + v.z * v.w; }
KERNEL(narrow) { a[0] = odd[n]; a[1] = table[16 * n]; }
KERNEL(tile) {
	local uchar before[3], bytes[33];
	before[n] = 2;
	((local int4 *)bytes)[n] = data[0];
	barrier(CLK_LOCAL_MEM_FENCE);
	a[0] = before[data[0] & 1];
	a[1] = bytes[16 * n + (data[0] & 4)];
}
typedef struct __attribute__((packed)) { uchar tag; int count; } tagged;
KERNEL(packed) {
	local tagged t[2];
	t[n].tag = 2;
	t[n].count = data[0];
	barrier(CLK_LOCAL_MEM_FENCE);
	a[0] = t[data[0] & 1].tag;
	a[1] = t[n].count;
}`)
	file := olderBinary(t, open(t), s)
	for kernel, want := range map[string]int32{"wide": 10*11 + 5*5, "narrow": 5, "tile": 5, "packed": 5} {
		t.Run(kernel, func(t *testing.T) {
			q, builds := openCountingBuilds(t)
			requireStored(t, q, embedProgram(t, withBinaries(s, file)), kernel, 5, 1, 2, want)
			wantBuilds := []string{"k from binary", kernel + " from source"}
			if kernel == "narrow" || kernel == "packed" && !onPlatform(q, "rusticl") {
				wantBuilds = wantBuilds[:1]
			}
			require.Equal(t, wantBuilds, builds())
		})
	}
}
