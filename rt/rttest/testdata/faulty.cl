// Each kernel has one mistake. The tests name the lines.
#include "tile.h"

kernel void scatter(global int *out, global const int *at) {
    out[at[get_global_id(0)]] = 1;
}

kernel void reverse(global int *a) {
    local int tile[4];
    a[get_global_id(0)] = mirror(tile, 7);
}

kernel void count(global int *total) {
    total[0] += STEP;
}

kernel void half_a_tile(global int *out) {
    local int tile[4];
    int i = get_local_id(0);
    if (i < 2) tile[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[i];
}

kernel void unset_variable(global int *out) {
    int sum;
    for (int i = 0; i < 4; i++) sum += i;
    out[get_global_id(0)] = sum;
}

kernel void skips_barrier(global int *out) {
    if (get_local_id(0) < 2)
        barrier(CLK_LOCAL_MEM_FENCE);
}

// It is correct if in is initialised.
kernel void twice(global int *out, global const int *in) {
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
