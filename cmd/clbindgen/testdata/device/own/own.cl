#define CORNERS 2
//clbindgen:const CORNERS

typedef struct { float x, y; } point;
typedef enum { MODE_ADD, MODE_SCALE = 4 } mode;
typedef union { uint bits; float real; } word;

typedef struct {
    char tag;
    float3 position;
    ushort weight;
    point corners[CORNERS];
    int2 grid_size;
} body;

// It is generated, and holds a type of the user's.
typedef struct { char id; point at; } marker;

// It is the user's, and holds a generated type.
typedef struct {
    word w;
    short counts[CORNERS];
    union { int limit; float unused; };
} cell;

struct __attribute__((packed)) wire { char kind; int count; };

// No kernel takes it.
typedef struct { uchar scale; int sum; } block;

kernel void move(global point *p, point by, mode m, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    p[i].x = m == MODE_SCALE ? p[i].x * by.x : p[i].x + by.x;
    p[i].y = m == MODE_SCALE ? p[i].y * by.y : p[i].y + by.y;
}

//clbindgen:require b.position.z > 0 || m != MODE_SCALE
kernel void fill(global float *out, body b, mode m) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < b.grid_size.x && y < b.grid_size.y)
        out[y * b.grid_size.x + x] = b.tag + b.position.z + b.corners[1].y;
}

//clbindgen:global 1
//clbindgen:require m.at.y > 0 && c.limit < 10 && w.count == 7
kernel void gather(global float2 *out, marker m, cell c, struct wire w, global const char *blocks) {
    out[0] = (float2)(m.at.y, c.w.real + c.counts[1] + c.limit + w.count);
    out[1] = (float2)(((global const block *)blocks)[1].sum, 0);
}
