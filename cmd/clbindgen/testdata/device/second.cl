kernel void weigh(global float *out, global const body *b, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = weight(b[i]);
}
