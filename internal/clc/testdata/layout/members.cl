typedef float vec3 __attribute__((ext_vector_type(3)));
typedef __attribute__((ext_vector_type(2 * 4))) unsigned short ushorts;
typedef int gnu4 __attribute__((vector_size(16)));
typedef signed char bytes2 __attribute__((ext_vector_type(2)));
typedef struct { char a; vec3 b; ushorts c; gnu4 d; bytes2 e; long16 f; } vectors;

typedef struct {
    char kind;
    union {
        struct { short lo, hi; };
        struct { float length, min; } named[2], other;
        double whole;
    };
    struct declares_nothing { int x; };
    enum { OFF, ON } state;
    size_t count;
    bool flag;
} nested;

typedef enum { NONE, ALL = 0xffffffff } unsigned_enum;
typedef enum { BELOW = -1, ABOVE = 0x7fffffff } signed_enum;
typedef enum { SMALL = -1, BIG = 0x80000000 } mixed_enum;
typedef enum { TOP = 0xffffffffffffffff } huge_enum;
typedef enum { LEAST = -0x7fffffffffffffff - 1 } least_enum;
typedef enum __attribute__((packed)) { BYTE = 255 } byte_enum;
typedef enum { SHORT = -129, } __attribute__((packed)) short_enum;
typedef struct { byte_enum a; short_enum b; mixed_enum c; huge_enum d; least_enum e; } enums;

enum { ROWS = 'c' - 'a', COLS, CELLS = ROWS * COLS };
constant int EXTRA = 2;
constant float weights[] = {1, 2, 3, 4, 5,};
typedef struct {
    char a[CELLS], b[(uchar)257], c[sizeof(nested) / 8], d[sizeof(weights) / sizeof weights[0]];
    char e[sizeof(((nested *)0)->named)], f[__builtin_offsetof(nested, named[1].min)], g[vec_step(float3)];
    char h[1 ? 2 : 1 / 0], i[-1 < 0u ? 1 : 2], j[1 << 33], k[(int)2.9f], l[__alignof__(long3)], m[EXTRA];
    char n[sizeof("ab" "c")], o[sizeof(int[2][3])], p[sizeof(1L)], q[010 + 0x1 + 0b1], r[sizeof(global int *)];
    __typeof__(ushort) s;
} lengths;

typedef global struct { int a; float b; } *handle;
typedef struct { char a; short b; } pair[2];
typedef const struct { char a; long b; } fixed;
struct undefined;

kernel void records(global vectors *a, global nested *b, enums c, lengths d, global struct undefined *e) {}
kernel void scalars(unsigned_enum a, signed_enum b, mixed_enum c, vec3 d, gnu4 e, global size_t *f, global bool *g) {}
kernel void untagged(handle a, global pair *b, global fixed *c) {}
