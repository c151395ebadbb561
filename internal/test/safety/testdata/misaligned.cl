// Each kernel copies some bytes from in + k to out + k, through pointers that are not aligned
// unless k is a multiple of 32. The comment "copies" says how many. K is an argument or comes from
// memory. One work-item runs, and scratch has 128 bytes.
#define KERNEL(name) kernel void name(global uchar *out, global const uchar *in, constant uchar *table, local uchar *scratch, global const int *at, int given)
#define TO(type) ((global type *)(out + K))
#define FROM(type) ((global const type *)(in + K))
#define EACH(n) for (int i = 0; i < n; i++)

KERNEL(scalar) { *TO(uint) = *FROM(uint); } // copies 4
KERNEL(vector) { *TO(float4) = *FROM(float4); } // copies 16
KERNEL(wide_vector) { *TO(long4) = *FROM(long4) + (long)get_global_id(0); } // copies 32
KERNEL(subscript) { EACH(given / 64 + 5) TO(short4)[i] = FROM(short4)[i]; } // copies 40
KERNEL(lanes) { int2 v = FROM(int4)->xy; TO(int4)->x = v.x; (*TO(int4)).y = v.y; TO(int4)[0][2] = FROM(int4)->hi.x; } // copies 12
KERNEL(three_lanes) { TO(float3)->xyz = FROM(float3)->xyz; } // copies 12
KERNEL(updates) { *TO(int4) &= 0; *TO(int4) += *FROM(int4); TO(int4)[0]++; --*TO(int4); } // copies 16
KERNEL(value_of_assignment) { TO(int)[0] = (TO(int)[1] = FROM(int)[1]) - FROM(int)[1] + FROM(int)[0]; } // copies 8
KERNEL(constant_memory) { *TO(float4) = *(constant float4 *)(table + K); } // copies 16
KERNEL(void_pointer) { global void *p = out + K; global float4 *q = p; *q = *FROM(float4); } // copies 16
KERNEL(chosen) { *(at[0] >= 0 ? TO(float4) : (global float4 *)out) = *FROM(float4); } // copies 16

KERNEL(chosen_lanes) { EACH(given / 64 + 4) TO(int4)[0][i] = FROM(int4)[0][i]; } // copies 16
KERNEL(nested_lanes) { TO(uchar16)->lo.lo.x = FROM(uchar16)->s01.lo; TO(uchar16)->s3210.xyz = FROM(uchar16)->s321; } // copies 4

// The bounds of such a loop are tested once, before it.
KERNEL(counted_loop) { // copies 96
    global float4 *to = TO(float4);
    global const float4 *from = FROM(float4);
    int n = given / 64 + 6;
    EACH(n) to[i] = from[i];
}

KERNEL(stepped) { // copies 16
    global uchar *p = out;
    EACH(K) p++;
    global const uchar *q = in;
    q += K;
    *(global float4 *)p = *(global const float4 *)q;
}

typedef struct { float4 v; int parts[4]; } record;
KERNEL(whole_struct) { *TO(record) = *FROM(record); } // copies 32
KERNEL(members) { TO(record)->v = FROM(record)->v; EACH(4) TO(record)->parts[i] = FROM(record)[0].parts[i]; } // copies 32

typedef struct { float a, b, c, d; } quad __attribute__((aligned(16)));
KERNEL(aligned_typedef) { *TO(quad) = *FROM(quad); } // copies 16

typedef float4 loose __attribute__((aligned(1)));
KERNEL(unaligned_typedef) { *TO(loose) = *FROM(loose); } // copies 16

typedef struct { uchar bytes[16]; } blob;
uint4 as_vector(blob b) { return *(uint4 *)&b; }
KERNEL(value_parameter) { *TO(uint4) = as_vector(*FROM(blob)); } // copies 16

void move(global float4 *to, global const float4 *from) { *to = *from; }
global float4 *as_vectors(global uchar *p) { return (global float4 *)p; }
KERNEL(helpers) { move(as_vectors(out + K), FROM(float4)); } // copies 16

typedef struct __attribute__((packed)) { uchar tag; float4 v; } tagged;
KERNEL(packed_member) { TO(tagged)->tag = in[K]; move(&TO(tagged)->v, &FROM(tagged)->v); } // copies 17

typedef struct __attribute__((packed)) { uchar tag; float4 v[2]; } tagged_pair;
KERNEL(packed_array) { // copies 33
    TO(tagged_pair)->tag = in[K];
    TO(tagged_pair)->v[at[0] & 1] = FROM(tagged_pair)->v[at[0] & 1];
    TO(tagged_pair)[at[0] / 64].v[~at[0] & 1] = FROM(tagged_pair)[at[0] / 64].v[~at[0] & 1];
}

KERNEL(vector_functions) { vstore4(vload4(0, FROM(float)), 0, TO(float)); vstore4(vload4(1, FROM(uint)), 1, TO(uint)); } // copies 32
KERNEL(three_by_function) { EACH(2) vstore3(vload3(i, FROM(short)), i, TO(short)); } // copies 12
KERNEL(one_half) { vstore_half(vload_half(0, FROM(half)), 0, TO(half)); } // copies 2
KERNEL(aligned_halves) { EACH(2) vstorea_half4(vloada_half4(i, FROM(half)), i, TO(half)); } // copies 16
KERNEL(three_aligned_halves) { vstorea_half3_rtz(vloada_half3(0, FROM(half)), 0, TO(half)); } // copies 6

KERNEL(local_parameter) { // copies 16
    *(local float4 *)(scratch + K) = *FROM(float4);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(16) out[K + i] = scratch[K + i];
}

KERNEL(local_array) { // copies 16
    local uchar odd[3], bytes[64];
    odd[K % 3] = 0;
    *(local float4 *)(bytes + K) = *FROM(float4);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(16) out[K + i] = bytes[K + i] + odd[K % 3];
}

KERNEL(private_array) { // copies 32
    uchar odd[3] = {0}, bytes[80];
    *(float4 *)(bytes + K) = *FROM(float4);
    vstore4(vload4(1, FROM(float)), 1, (float *)(bytes + K));
    EACH(32) out[K + i] = bytes[K + i] + odd[K % 3];
}

KERNEL(declarators) { // copies 16
    uchar (a)[16], b[2][8], *p = a;
    *(uint4 *)p = *FROM(uint4);
    *(uint4 *)b = *(uint4 *)a;
    *TO(uint4) = *(uint4 *)b;
}

KERNEL(stored) { // copies 16
    struct { global float4 *p; } views[2] = {{TO(float4)}, {TO(float4)}};
    *views[K & 1].p = *FROM(float4);
}

KERNEL(in_union) { // copies 16
    union { global uchar *bytes; global float4 *vectors; } p;
    p.bytes = out + K;
    *p.vectors = *FROM(float4);
}

KERNEL(from_number) { *(global float4 *)((ulong)out + K) = *FROM(float4); } // copies 16

// Only their typedefs ask for the alignment of these. A compiler may join neighbours into one vector.
typedef float strict __attribute__((aligned(16)));
typedef float4 strict4 __attribute__((aligned(32)));
typedef float strict_row[4] __attribute__((aligned(16)));
typedef struct { float a, b; } strict_pair __attribute__((aligned(16)));
typedef global strict *strict_pointer;
#define COPY4(to, from) { float a = (from)[0], b = (from)[1], c = (from)[2], d = (from)[3]; (to)[0] = a; (to)[1] = b; (to)[2] = c; (to)[3] = d; }
KERNEL(strict_number) COPY4(TO(strict), FROM(strict)) // copies 16
KERNEL(strict_elements) { global strict *p = (global strict *)out + K / 16 * 4; int i = K % 16 / 4; if (K % 4 == 0) COPY4(p + i, FROM(float)) else EACH(16) out[K + i] = in[K + i]; } // copies 16
KERNEL(strict_vector) { float4 a = FROM(strict4)[0], b = FROM(strict4)[1]; TO(strict4)[0] = a; TO(strict4)[1] = b; } // copies 32
KERNEL(strict_array) COPY4(*TO(strict_row), *FROM(strict_row)) // copies 16
KERNEL(strict_struct) { strict_pair a = FROM(strict_pair)[0], b = FROM(strict_pair)[1]; TO(strict_pair)[0] = a; TO(strict_pair)[1] = b; } // copies 16
KERNEL(strict_variable) { strict_pointer p = (global void *)(out + K); __typeof__(*p) *q = p; COPY4(q, FROM(float)) } // copies 16
KERNEL(strict_member) { struct { strict_pointer p; } s = {(global void *)(out + K)}; COPY4(s.p, FROM(float)) } // copies 16

void move_strictly(global strict *to, global const float *from) COPY4(to, from)
strict_pointer as_strict(global void *p) { return p; }
KERNEL(strict_parameter) { move_strictly((global void *)(out + K), FROM(float)); } // copies 16
KERNEL(strict_result) COPY4(as_strict(out + K), FROM(float)) // copies 16
