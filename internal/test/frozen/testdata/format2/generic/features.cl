typedef struct { char shift; REAL factor; } gain;

//clbindgen:args
//clbindgen:global len(x)
//clbindgen:group 4
//clbindgen:roundup
//clbindgen:optional bias
kernel void amplify(global REAL *x, global const REAL *bias, gain g, int n) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n) x[i] = x[i] * g.factor + (bias ? bias[i] : g.shift);
}

//clbindgen:require len(sizes) >= get_global_size(0) / get_local_size(0)
kernel void group_sizes(global REAL *sizes) {
    if (get_local_id(0) == 0) sizes[get_group_id(0)] = get_local_size(0);
}
