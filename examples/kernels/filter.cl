// It averages the square of pixels within radius of each one.
kernel void blur(write_only image2d_t dst, read_only image2d_t src, sampler_t edges, int radius, int width, int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) sum += read_imagef(src, edges, (int2)(x + dx, y + dy));
    write_imagef(dst, (int2)(x, y), sum / ((2 * radius + 1) * (2 * radius + 1)));
}
