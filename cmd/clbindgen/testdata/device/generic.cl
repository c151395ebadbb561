#define JOIN(a, b) a##b
#define VECTOR(type, n) JOIN(type, n)
typedef VECTOR(REAL, 4) REAL4;

// Each variant has other padding before position, and after mass.
typedef struct { char kind; REAL4 position; REAL mass; } particle;
typedef struct { particle ends[2]; union { short whole; uchar bytes[2]; }; REAL4 rest; short stiffness; } spring;

//clbindgen:args
kernel void axpy(global REAL *y, global const REAL *x, REAL a, float bias, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] += a * x[i] + bias;
}

//clbindgen:global len(springs)
kernel void stretch(global spring *springs, particle by, REAL4 scale) {
    global spring *s = &springs[get_global_id(0)];
    s->ends[1].position += by.position * scale + s->rest;
    s->ends[1].mass += by.mass + s->stiffness;
    s->ends[0].kind = by.kind + s->bytes[1];
}

kernel void total(global REAL *out, global const REAL *x, local REAL *tmp) {
    tmp[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0) return;
    REAL sum = 0;
    for (int i = 0; i < get_local_size(0); i++) sum += tmp[i];
    out[get_group_id(0)] = sum;
}

//clbindgen:global 1
kernel void size_of_real(global int *out) { *out = sizeof(REAL); }
