kernel void fill_shipped(global int *a, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] = 7;
}
