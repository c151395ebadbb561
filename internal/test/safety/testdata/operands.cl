// See accesses.cl for the form of this file.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define FIRST if (ID != 0) return
// EDGE is 0 in the correct launch, and 1 in the other.
#define EDGE (k / 100)

// C leaves these orders open, and the checks keep the compiler's.
int advance(int *n) { return ++*n; }
KERNEL(value_before_atomic) { FIRST; out[1] = 5; out[k + atomic_inc(&out[1])] = out[1]; } // finds: write out[105], but out has 64 elements
KERNEL(arguments_from_the_left) { FIRST; int n = 0; atomic_cmpxchg(&out[k], n, advance(&n)); } // finds: out[100], but out has 64 elements

// A bad access that does not branch reads and writes spare memory, which must not show.
KERNEL(spare_is_not_read) {
    FIRST;
    out[k] = 7; // finds: write out[100], but out has 64 elements
    int own[2] = {5, 6};
    ((global long16 *)out)[EDGE * 2 + 1] = (long16)(-1);
    out[0] = out[k] + (out[k] += 3) + vload2(k, out + 32).x + own[k - 2];
}

typedef struct __attribute__((packed)) { char tag; int values[2]; int last; } packed;
KERNEL(packed_members) { FIRST; global packed *p = (global packed *)out + k; p->values[k & 1] = 7; p->last = 8; } // finds: but out has 64 elements
KERNEL(small_lanes) { FIRST; out[0] = ((global const char4 *)in)[k].x; } // finds: read in[100], but in has 64 elements

KERNEL(loop_with_hint) {
    FIRST;
    int from = k;
    __attribute__((opencl_unroll_hint(2)))
    for (int i = 0; i < 8; i++) out[from + i] = 7; // finds: write out[100], but out has 64 elements
}
