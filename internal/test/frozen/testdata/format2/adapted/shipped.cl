typedef union { float3 vector; uint words[4]; } overlay;
struct __attribute__((packed)) wire { char kind; uint count; };
typedef image2d_t picture;
typedef sampler_t sampling;

kernel void gather_shipped(global uint *out, overlay u, struct wire w, picture im, sampling s) {
    out[0] = u.words[3];
    out[1] = w.count;
    out[2] = read_imagef(im, s, (int2)(1, 0)).x;
}
