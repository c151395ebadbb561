// Every host runs these kernels. The first four do almost nothing, so that
// launching is all that is timed.

// Four has four arguments.
kernel void four(global int *out, global const int *in, int step, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] += in[i] + step;
}

// Gather is Four with an index from memory, which the device has to check.
kernel void gather(global int *out, global const int *in, int step, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] += in[in[i]] + step;
}

// Thirty has ten buffers and twenty scalars.
kernel void thirty(global int *out, global const int *p1, global const int *p2, global const int *p3, global const int *p4,
                   global const int *p5, global const int *p6, global const int *p7, global const int *p8, global const int *p9,
                   float f0, float f1, float f2, float f3, float f4, float f5, float f6, float f7, float f8, float f9,
                   int i0, int i1, int i2, int i3, int i4, int i5, int i6, int i7, int step, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] += p1[i] + p2[i] + p3[i] + p4[i] + p5[i] + p6[i] + p7[i] + p8[i] + p9[i] + step +
                  (int)(f0 - f1 + f2 - f3 + f4 - f5 + f6 - f7 + f8 - f9) + i0 - i1 + i2 - i3 + i4 - i5 + i6 - i7;
}

// Window sums the pixels around each one, so its bounds depend on two ids and two loops.
kernel void window(global int *out, global const int *in, int step, int radius, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    int sum = step;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            sum += in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
    out[y * w + x] += sum;
}

// VecAdd adds b to a.
kernel void vec_add(global float *a, global const float *b, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] += b[i];
}

// Churn is the middle of a pipeline. The rounds set how long it takes.
kernel void churn(global uint *out, global const uint *in, int rounds, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    uint x = in[i];
    for (int r = 0; r < rounds; r++) x = x * x + 12345;
    out[i] = x + in[i];
}
