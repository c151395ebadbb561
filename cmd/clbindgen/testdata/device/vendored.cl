// This stands for a file that cannot be edited: see vendored.txt. Without -omit, no
// device builds it, as none has the type quad.

typedef struct { quad low, high; } pair;
constant quad table[] = {1, 2};
quad widen(pair p) { return p.low + table[1]; }
int factor(void) { return 2; }

#ifdef __OPENCL_VERSION__
#define ALIGNED __attribute__((vec_type_hint(float)))
#else
#define ALIGNED
#endif

ALIGNED kernel void kernel_sum_half(global pair *x);

#if defined(cl_khr_fp64) && !defined(NOT_SET)
kernel
#else
kernel __attribute__((work_group_size_hint(1, 1, 1)))
#endif
void kernel_sum_half(global pair *x) {
#define OFFSET 100
#pragma unroll
    for (int i = 0; i < factor(); i++) x[i].low = widen(x[i]);
}

#define TWICE(name, type) kernel void kernel_twice_##name(global type *x) { x[get_global_id(0)] *= factor(); }
#define ALL_TYPES(X) X(int, int) X(double, quad) X(float, float)
ALL_TYPES(TWICE)

kernel void kernel_sizes(global int4 *out, local int *tmp, int w, int h) {
    if (get_global_id(0) + get_global_id(1) == 0)
        *out = (int4)(get_global_size(0), get_global_size(1), get_local_size(0), get_local_size(1));
}

kernel void kernel_per_group(global int *out, int n) {
    if (get_local_id(0) == 0) out[get_group_id(0)] = get_local_size(0) + OFFSET;
}
