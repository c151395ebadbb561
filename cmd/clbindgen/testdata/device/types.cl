#include "shapes.h"

typedef union { uint bits; float real; uchar bytes[4]; } word;
struct __attribute__((packed)) wire { char kind; int count; double scale; };
typedef struct { short id[3]; union { int i; double d; }; bool alive; body pair[2]; } cell;

//clbindgen:global 1
kernel void scalars(global long *ints, global double *reals, char c, uchar uc, short s, ushort us,
                    int i, uint ui, long l, ulong ul, float f, double d, pace p) {
    ints[0] = c; ints[1] = uc; ints[2] = s; ints[3] = us; ints[4] = i; ints[5] = ui;
    ints[6] = l; ints[7] = ul >> 1; ints[8] = p == SLOW;
    reals[0] = f; reals[1] = d;
}

//clbindgen:global 2
kernel void vectors(global char2 *a, global float3 *b, global int4 *c, global uint8 *d, global double16 *e,
                    char2 da, float3 db, int4 dc, uint8 dd, double16 de) {
    size_t i = get_global_id(0);
    a[i] += da; b[i] += db; c[i] += dc; d[i] += dd; e[i] += de;
}

//clbindgen:global len(h)
kernel void halves(global half *h) {
    size_t i = get_global_id(0);
    vstore_half(vload_half(i, h) * 3, i, h);
}

//clbindgen:global len(sums)
kernel void pointers(global float sums[], global const float (*rows)[4], constant float *weights,
                     global const void *raw, global const float *optional) {
    size_t i = get_global_id(0);
    float sum = ((global const short *)raw)[i] + (optional ? *optional : 0.5f);
    for (int j = 0; j < 4; j++) sum += rows[i][j] * weights[j];
    sums[i] = sum;
}

kernel void mirror(global body *b, local body *tmp) {
    size_t i = get_local_id(0);
    tmp[i] = b[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    b[get_global_id(0)] = tmp[get_local_size(0) - 1 - i];
}

//clbindgen:args
//clbindgen:global 1
kernel void records(global cell *c, global struct wire *w, global word *u, body b, struct wire r, word v) {
    c[1].id[2] += b.tag;
    c[1].d *= r.scale;
    c[1].alive = !c[1].alive;
    c[1].pair[1] = b;
    w[1].count += r.count;
    w[1].scale = v.real;
    u[1].bytes[3] = r.kind;
}

kernel void pictures(read_only image2d_t flat, read_only image3d_t volume, sampler_t s, write_only image2d_t sum, int w) {
    int x = get_global_id(0);
    if (x >= w) return;
    float4 beside = read_imagef(flat, s, (int2)(x + 1, 0));
    write_imagef(sum, (int2)(x, 0), beside + read_imagef(volume, s, (int4)(x, 0, 1, 0)));
}
