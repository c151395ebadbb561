//clbindgen:const LANES
#define LANES 4

typedef enum { OFF, ON = 5 } mode;
typedef union { uint bits; float real; } word;
typedef union { float3 v; float lanes[LANES]; } quad;
struct __attribute__((packed)) wire { char kind; int count; };
typedef struct { char tag; float3 at; word w; struct wire link; mode m; } item;

//clbindgen:args
//clbindgen:require len(x) >= n
kernel void scale(global REAL *x, REAL by, int n) {
    int i = get_global_id(0);
    if (i < n) x[i] *= by;
}

//clbindgen:global len(items)
//clbindgen:group 1
kernel void absorb(global item *items, item other, constant half *h, global const void *raw) {
    global item *it = &items[get_global_id(0)];
    it->at += other.at + vload_half(0, h);
    it->w.bits += *(global const uchar *)raw;
    it->link.count = other.link.count + other.m;
}

kernel void reverse(global int8 *v, local int8 *scratch) {
    scratch[get_local_id(0)] = v[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_local_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void shift(write_only image2d_t dst, read_only image2d_t src, sampler_t s, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    write_imagef(dst, (int2)(x, y), read_imagef(src, s, (int2)(x + 1, y)));
}

// These are only compiled.
kernel void shapes(image1d_t a, image1d_array_t b, image1d_buffer_t c, image2d_array_t d, image3d_t e,
                   float2 f, uchar4 g, short16 h, quad q) {}
