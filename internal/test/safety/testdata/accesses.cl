// Each kernel is launched with k = 3, for which it is correct, and with k = 100. The comment
// "finds" is on the line of the fault, and has the end of the error. Each buffer has 64
// elements, scratch has 16, and one group of 4 work-items runs.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define FIRST if (ID != 0) return

KERNEL(write_global) { FIRST; out[k] = 7; } // finds: write out[100], but out has 64 elements
KERNEL(read_global) { out[ID] = in[k]; } // finds: read in[100], but in has 64 elements
KERNEL(negative) { FIRST; out[3 - k] = 7; } // finds: write out[-97], but out has 64 elements
KERNEL(far_away) { FIRST; out[(long)(k - 3) << 40] = 7; } // finds: write out[106652627894272], but out has 64 elements
KERNEL(one_past) { FIRST; out[min(k, 64)] = 7; } // finds: write out[64], but out has 64 elements
KERNEL(read_constant) { out[ID] = table[k]; } // finds: read table[100], but table has 64 elements
KERNEL(swapped_subscript) { out[ID] = (k)[in]; } // finds: read in[100], but in has 64 elements
KERNEL(dereference) { FIRST; *(out + k) = 7; } // finds: write out[100], but out has 64 elements
KERNEL(compound) { FIRST; out[1] = (out[k] += 5); } // finds: write out[100], but out has 64 elements
KERNEL(increment) { FIRST; out[1] = out[k]++ + --out[2]; } // finds: write out[100], but out has 64 elements
KERNEL(nested) { out[ID] = in[in[k] % 64]; } // finds: read in[100], but in has 64 elements
KERNEL(effects_stay) {
    FIRST;
    int i = k, j = 0;
    out[i++] = j++; // finds: write out[100], but out has 64 elements
    out[0] = i - k + 10 * j;
}

KERNEL(local_parameter) {
    scratch[ID] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    int v = scratch[k]; // finds: read scratch[100], but scratch has 16 elements
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = v;
}

KERNEL(local_array) {
    local int tile[4][4];
    tile[k][ID] = ID; // finds: but tile has 16 elements
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = k == 3 ? tile[3][3 - ID] : 0;
}

KERNEL(pointer_to_row) {
    int rows[4][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}};
    int (*row)[2] = rows + 1;
    out[ID] = row[k / 2][k % 2]; // finds: read rows[102], but rows has 8 elements
}

KERNEL(private_array) {
    int counts[8] = {0};
    counts[k] = 5; // finds: write counts[100], but counts has 8 elements
    out[ID] = counts[ID];
}

constant int primes[] = {2, 3, 5, 7, 11};
KERNEL(constant_array) { out[ID] = primes[k]; } // finds: read primes[100], but primes has 5 elements

typedef struct { int id; float2 position; short parts[2]; } body;
KERNEL(arrow) { FIRST; global body *b = (global body *)out + k; b->id = 7; } // finds: write out[600], but out has 64 elements
KERNEL(whole_struct) { FIRST; body b = ((global const body *)in)[k]; out[0] = b.id; } // finds: read in[600], but in has 64 elements
KERNEL(lanes) { FIRST; ((global int4 *)out)[k].zy = (int2)(1, 2); } // finds: write out[400], but out has 64 elements
KERNEL(arrow_to_lane) { out[ID] = ((global const int2 *)in + k)->y; } // finds: read in[200], but in has 64 elements
KERNEL(private_struct) { body b = {0}; b.parts[k / 2] = 1; out[ID] = b.parts[1]; } // finds: write byte 116 of b, but b has 24 bytes
KERNEL(straddles) { FIRST; *(global int4 *)(out + (k == 3 ? 60 : 62)) = 1; } // finds: write out[64], but out has 64 elements
KERNEL(small_types) { global const uchar *bytes = (global const uchar *)in; out[ID] = max(bytes[4 * k], bytes[0]); } // finds: read in[100], but in has 64 elements

typedef struct __attribute__((packed)) { char tag; int value; } tagged;
KERNEL(packed_member) { FIRST; ((global tagged *)out)[k].value = -1; } // finds: write out[125], but out has 64 elements

KERNEL(walk) {
    FIRST;
    global int *p = out;
    for (int i = 0; i < k; i++) *p++ = i; // finds: write out[64], but out has 64 elements
}

KERNEL(reassigned) {
    global const int *p = at;
    p = in + p[0];
    out[ID] = *p; // finds: read in[100], but in has 64 elements
}

KERNEL(chosen) {
    global const int *p = k < 0 ? at : in;
    out[ID] = p[k]; // finds: read in[100], but in has 64 elements
}

KERNEL(swapped_in_loop) {
    local int ping[4], pong[8];
    local int *from = ping, *to = pong;
    from[ID] = ID;
    for (int i = 0; i < 3; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[ID] = from[3 - ID] + 1;
        local int *old = from;
        from = to;
        to = old;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = from[k]; // finds: read pong[100], but pong has 8 elements
}

KERNEL(null_pointer) {
    global const int *p = k == 3 ? in : 0;
    out[ID] = *p; // finds: read through p, which is null or points to no buffer
}

KERNEL(outside_and_back) {
    global const int *before = in - 1000;
    out[ID] = before[1000 + k]; // finds: read in[100], but in has 64 elements
}

int later(global const int *p, int i);
static inline int inner(global const int *p, int i) { return later(p + 1, i) + sizeof(later(p, 0)); }
KERNEL(helpers) { out[ID] = inner(at - 1, 0) + inner(in, k); }
int later(global const int *p, int i) { return p[i]; } // finds: read in[101], but in has 64 elements

global int *element(global int *p, int i) { return i < 0 ? 0 : &p[i]; }
KERNEL(returned) { FIRST; *element(out, k) = 7; } // finds: write out[100], but out has 64 elements

void set(int *p, int i) { p[i] = 1; } // finds: write byte 132 of x, but x has 4 bytes
KERNEL(address_of_scalar) { int x = 0; set(&x, k / 50 * 16 + k / 100); out[ID] = x; }

__attribute__((overloadable)) int get(global const int *p) { return p[3]; }
__attribute__((overloadable)) int get(constant int *p, int i) { return p[i]; } // finds: read table[100], but table has 64 elements
KERNEL(overloads) { out[ID] = get(in) + get(table, k); }

kernel void called(global int *p, int i) { p[i] = 1; } // finds: write out[100], but out has 64 elements
KERNEL(calls_kernel) { FIRST; called(out, k); }

typedef struct { global const int *data; local int *near; } view;
KERNEL(pointer_in_struct) {
    view v = {in, scratch};
    v.near[ID] = 1;
    out[ID] = v.data[k == 3 ? 3 : 70] + v.near[ID]; // finds: read in[70], but in has 64 elements
}

void advance(global const int **p, int n) { *p += n; }
KERNEL(pointer_to_pointer) {
    global const int *p = in;
    advance(&p, k == 3 ? 3 : 70);
    out[ID] = *p; // finds: read in[70], but in has 64 elements
}

KERNEL(vector_load) { out[ID] = vload4(k, in).y; } // finds: read in[400], but in has 64 elements
KERNEL(vector_store) { FIRST; vstore3((int3)(1, 2, 3), k == 3 ? 20 : 21, out); } // finds: write out[64], but out has 64 elements
KERNEL(half_store) { FIRST; vstore_half2((float2)(1, 2), k, (global half *)out); } // finds: write out[100], but out has 64 elements
KERNEL(atomics) { atomic_add(out + k, 2); atomic_inc(&out[0]); } // finds: write out[100], but out has 64 elements
KERNEL(exchange_loop) {
    int old;
    do old = k == 3 ? atomic_or(out + 3, 0) : 0;
    while (atomic_cmpxchg(&out[k], old, old + 1) != old); // finds: write out[100], but out has 64 elements
}

KERNEL(second_result) {
    FIRST;
    float whole, part = fract(2.5f, &whole);
    out[0] = frexp(8 * part * whole, out + k) * 2; // finds: write out[100], but out has 64 elements
}

KERNEL(copy_in) {
    event_t copied = async_work_group_copy(scratch, in, k + 1, 0); // finds: write scratch[16], but scratch has 16 elements
    wait_group_events(1, &copied);
    out[ID] = k == 3 ? scratch[ID] : 0;
}

KERNEL(copy_out) {
    scratch[ID] = ID + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied[1];
    copied[0] = async_work_group_strided_copy(out, scratch, 4, k, 0); // finds: write out[64], but out has 64 elements
    wait_group_events(1, copied);
}

KERNEL(too_many_events) {
    event_t copied[1];
    copied[0] = async_work_group_copy(scratch, in, 4, 0);
    wait_group_events(k / 100 + 1, copied); // finds: of copied, but
    out[ID] = k == 3 ? scratch[ID] : 0;
}

KERNEL(endless_search) {
    int i = k;
    while (in[i] != 1010) i++; // finds: read in[100], but in has 64 elements
    out[ID] = k == 3 ? i : 0;
}

KERNEL(endless_list) {
    int i = k, steps = 0;
    for (;;) {
        int next = in[i] - 1001; // finds: read in[100], but in has 64 elements
        if (next == -1) break;
        i = next;
        steps++;
    }
    out[ID] = k == 3 ? steps : 0;
}

KERNEL(after_goto) {
    if (k > 0) goto end;
    out[ID] = 1;
end:
    out[ID] = in[k]; // finds: read in[100], but in has 64 elements
}

#define COUNT 4
#define AT(p, i) (p)[i]
KERNEL(macros_and_pragmas) {
    int sum = 0;
#pragma unroll COUNT
    for (int i = 0; i < COUNT; i++) sum += ({
        int v = AT(in, k + i); // finds: read in[100], but in has 64 elements
        v;
    });
    out[ID] = sum;
}

KERNEL(device_macros) {
#if defined cl_khr_icd && 0 || __OPENCL_C_VERSION__ < 100 || defined NO_DEVICE_HAS_THIS
    out[ID] = 1;
#elif defined __clang__ && __clang_major__ > 2
    out[ID] = in[k] + __OPENCL_VERSION__; // finds: read in[100], but in has 64 elements
#endif
}
