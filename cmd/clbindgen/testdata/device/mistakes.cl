kernel void add_to(global float *a, global const float *b, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] += b[i];
}

kernel void off_by_one(global float *a, int n) {
    int i = get_global_id(0);
    if (i <= n) a[i] = 1;
}

//clbindgen:args
kernel void group_sums(global float *sums, global const float *x, local float *partial) {
    int i = get_local_id(0);
    partial[i] = x[get_global_id(0)];
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < half_size) partial[i] += partial[i + half_size];
    }
    if (i == 0) sums[get_group_id(0)] = partial[0];
}

//clbindgen:unchecked
kernel void second_element(global float *a) { a[1] = 2; }
