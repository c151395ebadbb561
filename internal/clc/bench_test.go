package clc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
)

const benchUnit = `
#define GAIN_@(x) ((x) * @.f + 1)
typedef struct { float3 pos; int id[@ % 7 + 1]; } item_@;
#ifdef VENDOR
static float helper_@(float x) { return native_sqrt(x); }
#else
static float helper_@(float x) { return sqrt(GAIN_@(x)); }
#endif
// Kernel @ scales items.
//clbindgen:require len(items) >= w * h
kernel void scale_@(global item_@ *items, const int w, const int h, float4 by) {
	const int x = get_global_id(0), y = get_global_id(1);
	if (x >= w || y >= h) return;
	for (int i = 0; i < 4; i++) items[y * w + x].pos.x += helper_@(by.x * i);
}
`

// BenchmarkParse reads programs that grow tenfold, and makes their snapshots.
func BenchmarkParse(b *testing.B) {
	for _, kernels := range []int{100, 1000, 10000} {
		source := clctest.Repeat(kernels, benchUnit)
		b.Run(fmt.Sprint(kernels, "kernels"), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				clctest.SnapshotOf(b, clctest.MustParse(b, source))
			}
		})
	}
}

// BenchmarkLimits measures how soon input past each limit is refused.
func BenchmarkLimits(b *testing.B) {
	for name, source := range pastLimits() {
		b.Run(strings.ReplaceAll(name, " the limit", ""), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := clctest.ParseText(source)
				require.Error(b, err)
			}
		})
	}
}
