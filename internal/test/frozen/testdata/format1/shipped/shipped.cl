kernel void twice(global int *a, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] *= 2;
}
