kernel void first_row(global float4 *out, read_only image2d_t in) {
    int x = get_global_id(0);
    if (x < get_image_width(in)) out[x] = read_imagef(in, (int2)(x, 0));
}
