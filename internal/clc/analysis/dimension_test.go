package analysis

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDims(t *testing.T) {
	const helpers = `
		int row(void) { return get_global_id(1); }
		size_t flat(size_t x, size_t y, size_t w) { return y * w + x; }
		size_t id(int d) { return get_global_id(d); }
		void put(global int *o, int i) { o[i] = 1; }
		int endless(int n) { return endless(n) + endless(n + 1); }
		kernel void k(global int *o, int w, int h, write_only image2d_t image) {
			int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
	`
	for want, bodies := range map[int][]string{
		1: {
			"o[x] = 1;",
			"(void)y; o[x] = 1;",
			"o[y * get_global_size(0) + x] = 1;",
			"int i = (z * get_global_size(1) + y) * get_global_size(0) + x; if (i < w) o[i] = i;",
			"size_t across = get_global_size(0); o[x + across * (y + get_global_size(1) * z)] = 1;",
			"int i = y; i *= get_global_size(0); i += x; o[i] = 1;",
			"o[mad24(y, (int)get_global_size(0), x)] = 1;",
			"o[flat(x, y, get_global_size(0))] = 1;",
			"o[(get_group_id(0) + get_group_id(1) * get_num_groups(0)) * 64 + get_local_id(0)] = 1;",
			"o[get_local_id(1) * get_local_size(0) + get_local_id(0)] = 1;",
			"int2 at = (int2)(x, y), size = (int2)(get_global_size(0), get_global_size(1)); o[at.y * size.x + at.x] = 1;",
			"int3 at = (int3)(x, y, z); o[at.x] = 1;",
			"o[get_work_dim() == 1 ? x : y * w + x] = 1;",
			"if (get_global_size(1) == 1) w = 0; o[y * w + x] = 1;",
			"for (int j = y; j < h; j += get_global_size(1)) o[j * w + x] = 1;",
			"for (int j = y; j < h; j = j + get_global_size(1)) o[j * w + x] = 1;",
			"int rows = h / get_global_size(1); for (int j = 0; j < rows; j++) o[(y * rows + j) * w + x] = 1;",
			"if (h > 1) o[y * w + x] = 1; else o[x] = 1;",
			"if (h == 1) { o[x] = 1; return; } o[y * w + x] = 1;",
			"int i = x; if (h > 1) i += y * w; o[i] = 1;",
			"o[h > 1 ? y * w + x : x] = 1;",
			"o[id(w)] = 1;",
			`printf("%d %d\n", x, y);`,
			"o[y] = endless(x);",
		},
		2: {
			"\n#ifndef SOME_VENDOR\no[y * w + x] = 1;\n#endif\n",
			"o[y * w + x] = 1;",
			"if (x >= w || y >= h) return; o[y * get_global_size(0) + x] = 1;",
			"if (w <= 0) return; if (x < w) o[y * w + x] = 1;",
			"o[y * get_global_size(0) + x] = y;",
			"o[x * get_global_size(1) + y] = 1;",
			"o[row() * w + x] = 1;",
			"put(o, flat(x, y, w));",
			"o[(get_group_id(1) * get_local_size(1) + get_local_id(1)) * w + x] = 1;",
			"o[get_local_id(1) * 16 + get_local_id(0)] = 1;",
			"write_imagef(image, (int2)(x, y), 1);",
			"int2 at = (int2)(x, y); o[at.y * w + at.x] = 1;",
			"global int *line = o + y * w; for (int i = x; i < w; i += get_global_size(0)) line[i] = 1;",
			"for (int i = z; i < 9; i += get_global_size(2)) o[(i * h + y) * w + x] = 1;",
		},
		3: {
			"o[(z * h + y) * w + x] = 1;",
			"atomic_inc(o + get_group_id(2));",
		},
	} {
		for _, body := range bodies {
			p := analyze(t, helpers+body+"}")
			assert.Equal(t, want, p.Dims(p.Kernels[0]), body)
		}
	}
}
