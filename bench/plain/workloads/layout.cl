// Kernels that move elements, and mostly compute indexes.

// transpose turns an image of w by h into one of h by w.
kernel void transpose(global float *out, global const float *in, int w, int h) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x < w && y < h) out[x * h + y] = in[y * w + x];
}

// interleave turns an image with a plane for each channel into one with each pixel's channels together.
kernel void interleave(global float *out, global const float *in, int w, int h, int channels) {
    int i = get_global_id(0);
    if (i >= w * h * channels) return;
    int c = i % channels;
    int x = i / channels % w;
    int y = i / channels / w;
    out[i] = in[(c * h + y) * w + x];
}

// add_bias adds a number to each plane of a batch of images.
kernel void add_bias(global float *data, global const float *bias, int n, int plane, int channels) {
    int i = get_global_id(0);
    if (i < n) data[i] += bias[i / plane % channels];
}
