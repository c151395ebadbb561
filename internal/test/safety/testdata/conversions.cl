// See accesses.cl for the form of this file.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define FIRST if (ID != 0) return
// EDGE is 0 in the correct launch, and 1 in the other.
#define EDGE (k / 100)

// A built-in function converts a pointer of another type, and then reaches further than that type does.
KERNEL(halves_from_void) { out[ID] = 1 + (int)vload_half(127 + EDGE, (global const void *)in); } // finds: but in has 64 elements
KERNEL(halves_from_bytes) { out[ID] = 1 + (int)vload_half(127 + EDGE, (global const uchar *)in); } // finds: but in has 64 elements
KERNEL(halves_from_longs) { out[ID] = 1 + (int)vload_half(127 + EDGE, (global const long *)in); } // finds: but in has 64 elements
KERNEL(vector_to_bytes) { FIRST; vstore4((int4)(7), 15 + EDGE, (global char *)out); } // finds: but out has 64 elements
KERNEL(vector_through_scalar) { FIRST; out[0] = 1 + fract((float4)(1.5f), (global float *)out + 60 + EDGE).x; } // finds: but out has 64 elements
KERNEL(exponent_to_bytes) { FIRST; out[0] = 1 + frexp(8.0f, (global char *)out + 252 + EDGE); } // finds: but out has 64 elements
KERNEL(exchange_in_bytes) { FIRST; atomic_xchg((global char *)out + 252 + EDGE, 1.0f); } // finds: but out has 64 elements
