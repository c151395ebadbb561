kernel void guarded(global float *a, float by, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] *= by;
}

// reverse turns each group's elements around.
kernel void reverse(global int *a, local int *copy) {
    int i = get_global_id(0), lane = get_local_id(0);
    copy[lane] = a[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[i] = copy[get_local_size(0) - 1 - lane];
}
