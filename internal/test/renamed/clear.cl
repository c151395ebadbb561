// Clear sets n bytes to zero.
kernel void clear(global uchar *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = 0;
}
