//clbindgen:optional bias, mask
kernel void add_bias(global float *x, global const float *bias, constant uchar *mask, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    if (mask != NULL && !mask[i]) return;
    x[i] += bias ? bias[i] : 100;
}

//clbindgen:optional from
kernel void forgets_null(global float *to, global const float *from, int n) {
    int i = get_global_id(0);
    if (i < n) to[i] = from[i];
}

//clbindgen:optional typed
//clbindgen:optional untyped
//clbindgen:global 1 + len(typed) + len(untyped)
//clbindgen:require len(untyped) == 0 || len(untyped) >= 2
kernel void count_optional(global int *out, global float *typed, global void *untyped) {
    if (get_global_id(0) == 0) *out = 100 * get_global_size(0) + 10 * !typed + !untyped;
}
