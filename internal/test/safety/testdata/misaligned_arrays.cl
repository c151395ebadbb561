// These kernels are like those of misaligned.cl, but copy between two arrays in the address space SPACE.
#define TO(type) ((SPACE type *)(to + K))
#define FROM(type) ((const SPACE type *)(from + K))
#define EACH(n) for (int i = 0; i < n; i++)
#define KERNEL(name, ...) kernel void name(global uchar *out, global const uchar *in, constant uchar *table, local uchar *scratch, global const int *at, int given) { \
    SPACE uchar from[128], to[128]; \
    EACH(128) { from[i] = in[i]; to[i] = out[i]; } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    __VA_ARGS__; \
    barrier(CLK_LOCAL_MEM_FENCE); \
    EACH(128) out[i] = to[i]; \
}

KERNEL(scalars, *TO(long) = *FROM(long); TO(float)[2] = FROM(float)[2]; TO(short)[6] = FROM(short)[6]) // copies 14
KERNEL(vector, *TO(float4) = *FROM(float4)) // copies 16
KERNEL(only_read, uint2 v = *FROM(uint2); EACH(8) to[K + i] = (i < 4 ? v.x : v.y) >> i % 4 * 8) // copies 8
KERNEL(lanes, TO(int4)->yx = FROM(int4)->yx; TO(int4)->hi.x = FROM(int4)[0][2]) // copies 12
KERNEL(chosen_lanes, EACH(given / 64 + 2) TO(int4)[0][i] = FROM(int4)[0][i]; TO(int4)->zw = FROM(int4)->hi) // copies 16
KERNEL(three_lanes, TO(float3)->lo = FROM(float3)->lo; TO(float3)->hi.x = FROM(float3)->z) // copies 12
KERNEL(updates, *TO(int4) &= 0; *TO(int4) += *FROM(int4); TO(int4)[0]++; --*TO(int4); TO(short2)->y ^= 0) // copies 16
KERNEL(values, TO(int)[0] = (TO(int)[1] = FROM(int)[1] - 1) + 1; TO(int)[0] -= TO(int)[1]++ + 1 - FROM(int)[0]) // copies 8
KERNEL(volatile_memory, *TO(volatile int) = *FROM(volatile int)) // copies 4
KERNEL(functions, vstore4(vload4(0, FROM(float)), 0, TO(float)); vstore_half(vload_half(8, FROM(half)), 8, TO(half))) // copies 18

typedef struct { float4 v; int parts[4]; } record;
KERNEL(whole_struct, *TO(record) = *FROM(record)) // copies 32
KERNEL(members, TO(record)->v = FROM(record)->v; EACH(4) TO(record)->parts[i] = FROM(record)[0].parts[i]) // copies 32

typedef struct __attribute__((packed)) { uchar tag; int count; short2 v[2]; } tagged;
KERNEL(packed_members, TO(tagged)->tag = in[K]; TO(tagged)->count = FROM(tagged)->count; EACH(2) TO(tagged)->v[i] = FROM(tagged)->v[i]) // copies 13
KERNEL(whole_packed, EACH(2) TO(tagged)[i] = FROM(tagged)[i]) // copies 26
KERNEL(packed_by_value, tagged t = *FROM(tagged); t.count += at[0] - K; *TO(tagged) = t) // copies 13
KERNEL(packed_variable, SPACE tagged t; t.count = *FROM(int); EACH(4) to[K + i] = ((SPACE uchar *)&t)[1 + i]) // copies 4
KERNEL(bytes_of_member, to[K] = from[K]; EACH(4) to[K + 1 + i] = ((const SPACE uchar *)&FROM(tagged)->count)[i]) // copies 5
KERNEL(bytes_of_void, const SPACE void *p = FROM(int) + 1; *TO(int) = *FROM(int); to[K + 4] = *(const SPACE uchar *)p) // copies 5

typedef struct __attribute__((packed)) { int count; uchar tag; } odd_size;
KERNEL(packed_elements, EACH(3) { TO(odd_size)[i].count = FROM(odd_size)[i].count; TO(odd_size)[i].tag = FROM(odd_size)[i].tag; }) // copies 15

typedef int loose __attribute__((aligned(1)));
typedef struct { uchar tag; loose count; } loosely_tagged;
KERNEL(loose_member, TO(loosely_tagged)->tag = in[K]; TO(loosely_tagged)->count = FROM(loosely_tagged)->count) // copies 5

typedef struct { uchar r, g, b; } pixel;
KERNEL(struct_of_bytes, EACH(2) TO(pixel)[i] = FROM(pixel)[i]) // copies 6

typedef struct { uchar bytes[13]; } blob;
KERNEL(whole_variable, SPACE uchar odd[3]; SPACE blob b; odd[K % 3] = 0; b = *FROM(blob); EACH(13) to[K + i] = b.bytes[i] + odd[K % 3]) // copies 13
