// It adds b to a.
__kernel void vec_add(__global float *a, __global const float *b, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] += b[i];
}
