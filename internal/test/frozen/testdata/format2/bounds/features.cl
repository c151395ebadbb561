#include "store.h"

// Its index takes every operation that the stored accesses can hold.
kernel void operations(global int *a, global const int *b, read_only image2d_t im, int2 p, uchar c) {
    if (!b || b[0] == 1 && p.x == 0) return;
    int i = get_global_id(0) + get_global_offset(0) + get_num_groups(0) + get_work_dim() + get_image_height(im);
    i = mad24(i, p.x, -p.y) / c % 1000;
    i = ((i << c) >> 1 & 0xff0 | c) ^ p.y;
    i = p.x < p.y ? min(i, 5000) : max(i, p.x);
    for (int s = 1; s < p.x; s *= 2)
        store(a, (short)i + s);
}

kernel void strided(global int *a, global const int *b, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) a[i] = b[i] + 1;
}

kernel void by_groups(global int *a, int n) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n) a[i] *= 2;
}
