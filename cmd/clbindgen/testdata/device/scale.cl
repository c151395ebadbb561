typedef struct { char shift; REAL factor; } gain;
typedef struct { int first; } span;

//clbindgen:global len(x) - s.first
kernel void scale(global REAL *x, gain g, span s) {
    size_t i = s.first + get_global_id(0);
    x[i] = x[i] * g.factor + g.shift;
}

#ifdef WIDE
//clbindgen:global 1
kernel void width(global int *out) { *out = sizeof(REAL); }
#endif
