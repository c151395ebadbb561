// Images and samplers whose types are typedefs. Each kernel reads pixel (1, 0).

typedef image2d_t picture;
typedef picture photo;
typedef write_only image2d_t canvas;
typedef sampler_t sampling;

#define SECOND(im, s) read_imagef(im, s, (int2)(1, 0))

kernel void image_typedef(photo im, sampler_t s, global float4 *out) { out[0] = SECOND(im, s); }

kernel void sampler_typedef(image2d_t im, const sampling s, global float4 *out) { out[0] = SECOND(im, s); }

#define READER(name, type) \
    kernel void name##_reader(type im, sampling s, global float4 *out) { out[0] = SECOND(im, s); }
#define READERS READER(first, picture) READER(second, photo)
READERS

kernel void calls_reader(picture im, sampling s, global float4 *out) { first_reader(im, s, out); }

kernel void paint(canvas to, picture im, sampling s) { write_imagef(to, (int2)(0, 0), SECOND(im, s)); }
