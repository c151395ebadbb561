// Kernels that combine each element with its neighbours.

// heat_2d takes one step of diffusion, and leaves the border alone.
kernel void heat_2d(global float *out, global const float *in, float rate, int w, int h) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
    int i = y * w + x;
    out[i] = in[i] + rate * (in[i - 1] + in[i + 1] + in[i - w] + in[i + w] - 4 * in[i]);
}

// laplace_3d applies the seven-point Laplacian inside a volume.
kernel void laplace_3d(global float *out, global const float *in, int nx, int ny, int nz) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    int z = get_global_id(2);
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
        int i = (z * ny + y) * nx + x;
        out[i] = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny] - 6 * in[i];
    }
}

// gradient computes how steep an image is. Its first id is the row.
kernel void gradient(global float *out, global const float *in, int rows, int cols) {
    int row = get_global_id(0);
    int col = get_global_id(1);
    if (row >= rows || col >= cols) return;
    float dx = in[row * cols + min(col + 1, cols - 1)] - in[row * cols + max(col - 1, 0)];
    float dy = in[min(row + 1, rows - 1) * cols + col] - in[max(row - 1, 0) * cols + col];
    out[row * cols + col] = sqrt(dx * dx + dy * dy);
}

// convolve_2d applies a square filter, and repeats the pixels at the edges.
kernel void convolve_2d(global float *out, global const float *in, global const float *filter, int w, int h, int radius) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= w || y >= h) return;
    int side = 2 * radius + 1;
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            float pixel = in[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
            sum += pixel * filter[(dy + radius) * side + dx + radius];
        }
    }
    out[y * w + x] = sum;
}

// fir filters a signal, which has taps - 1 more samples than the result.
kernel void fir(global float *out, global const float *in, global const float *weights, int n, int taps) {
    int i = get_global_id(0);
    if (i >= n) return;
    out[i] = 0;
    for (int t = 0; t < taps; t++) out[i] += weights[t] * in[i + t];
}
