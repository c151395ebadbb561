#define TILE 4
//clbindgen:const TILE

kernel void count1(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i] += 1;
}

kernel void count2(global int *hits, const int w, const int h) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    hits[y * w + x] += 1;
}

kernel void count3(global int *hits, uint w, uint h, ulong d) {
    size_t x = get_global_id(0);
    size_t y = get_global_id(1);
    size_t z = get_global_id(2);
    if (x < w && y < h && z < d) {
        hits[(z * h + y) * w + x] += 1;
    }
}

//clbindgen:global n
kernel void count_small(global int *hits, uchar n) {
    uchar i = get_global_id(0);
    if (i < n) hits[i] += 1;
}

void note_sizes(global int *out) {
    if (get_global_id(0) + get_global_id(1) != 0) return;
    for (int i = 0; i < 2; i++) {
        out[i] = get_global_size(i);
        out[2 + i] = get_local_size(i);
    }
}

//clbindgen:name Tiled
//clbindgen:global (w + TILE - 1) / TILE * TILE, 2 * h
//clbindgen:group TILE, 2
//clbindgen:require len(out) >= 4
//clbindgen:require w > 0 && 100 / w > 1
kernel void tiled_kernel(global int *out, int w, int h) { note_sizes(out); }

__attribute__((reqd_work_group_size(2, 3, 1)))
kernel void required(global int *out) { note_sizes(out); }

//clbindgen:global a * b / c
//clbindgen:require limit <= 0.1
kernel void product(global int *out, long a, ulong b, int c, float limit) { note_sizes(out); }

//clbindgen:global int(2.5), 1 << 4
//clbindgen:require f < d
//clbindgen:require n * d >= 1.0 / 2
//clbindgen:require f < 1e300 && -f < 0
//clbindgen:require big > 5
//clbindgen:require (n > 0) == (f > 0)
kernel void mixed_numbers(global int *out, float f, float d, int n, ulong big) { note_sizes(out); }

//clbindgen:skip
kernel void unwanted(global int *out) {}
