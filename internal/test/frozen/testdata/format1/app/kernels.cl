#include "particles.h"

#define STRIDE 2
//clbindgen:const STRIDE

#ifdef LOUD
#define LOGGED(x) x
#else
#define LOGGED(x)
#endif

// Multiplies x by a number.
//clbindgen:args
kernel void scale(global REAL *x, REAL by, int n) {
    int i = get_global_id(0);
    if (i < n) x[i] *= by;
}

//clbindgen:global len(p)
//clbindgen:require len(p) > 0
kernel void push(global particle *p, particle by, pace speed) {
    p[get_global_id(0)].at += by.at * (speed == FAST ? STRIDE : 1);
}

kernel void unpack(global int *out, word w, struct record r) {
    out[0] = w.bits;
    out[1] = r.count;
}

kernel void total(global int *out, constant int *in, local int *partial) {
    partial[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) out[0] = partial[0] + partial[1];
}

kernel void pick(picture im, sampler_t s, global float4 *out) {
    out[0] = read_imagef(im, s, (int2)(1, 0));
}

kernel void count(global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) LOGGED({ out[1] = 1; }) atomic_inc(out);
}
