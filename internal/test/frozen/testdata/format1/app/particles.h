// Types that the kernels share with the host.
typedef struct { float3 at; float mass; } particle;
typedef union { uint bits; float value; } word;
struct __attribute__((packed)) record { char tag; int count; };
typedef enum { SLOW, FAST } pace;
typedef image2d_t picture;
