// The corners of OpenCL C that rewriting could get wrong. The rules are those of accesses.cl.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define FIRST if (ID != 0) return

// C leaves these orders open, and programs still depend on the compiler's.
int next(int *n) { return ++*n; }
KERNEL(order_of_evaluation) {
    FIRST;
    int n = 0;
    out[n] = next(&n);
    out[n + 8] += next(&n);
    vstore2((int2)(next(&n)), n + 8, out);
    vstore2((int2)(n), next(&n) + 16, out);
    out[next(&n) + 48] = n;
    out[0] = in[k]; // finds: read in[100], but in has 64 elements
}

KERNEL(shadowed) {
    int sum = 0, i = k;
    {
        int in[2] = {1, 2}, *out = in;
        global const int *table = at;
        for (int at = 0; at < 2; at++) { int *in = out + at; sum += *in + *table; }
    }
    out[ID] = sum + in[i]; // finds: read in[100], but in has 64 elements
}

typedef struct { const int id; int parts[4]; } fixed;
typedef enum { off, on = 5 } mode;
KERNEL(element_types) {
    bool flags[4] = {0};
    mode modes[4] = {off, on};
    size_t sizes[4] = {1, 2, 3, 4};
    fixed all[4] = {{1}, {2}, {3}, {4, {5}}};
    char2 pairs[4] = {0};
    int i = k & 3;
    flags[i] = 7, flags[i] |= 2, modes[i] = on, pairs[i].y--, pairs[i] <<= 1;
    fixed copy = all[i];
    out[ID] = flags[i] + sizeof(+flags[i]) + modes[modes[2]] + copy.parts[0] + pairs[flags[i] + 2].y + (flags[i] ? pairs[i] : pairs[0]).y;
    out[ID] += sizes[k]; // finds: read sizes[100], but sizes has 4 elements
}

int qualified(global volatile const int *restrict const p, const int rest[static 2], int grid[][2], int unused) { return p[rest[0]] + grid[rest[1]][1]; } // finds: read in[100], but in has 64 elements
KERNEL(qualifiers) {
    volatile int v[2] = {1, 2};
    int where[2] = {k, 1}, grid[2][2] = {{1, 2}, {3, 4}};
    v[k & 1]++;
    out[ID] = qualified(in, where, grid, 0) + v[1];
}

KERNEL(vectors) {
    FIRST;
    global int3 *triples = (global int3 *)out;
    float4 spread = (float4)in[1], listed = (float4)(in[1]), whole = (float4)*(global const float4 *)in;
    out[0] = (int)dot((float4)vload2(0, (global const float *)in).x, spread) + convert_int4((float4)vload4(0, in).y).w;
    triples[1].xz = convert_int2(spread.lo + listed.hi + whole.odd);
    triples[2].z = (int4)(in[0], in[1], vload2(1, in)).w + (in[0] > 0 ? (int2)in[2] : (int2)in[3]).y;
    triples[k].s10.y += triples[1].x; // finds: write out[400], but out has 64 elements
}

fixed made(int id) { fixed f = {id, {1, 2, 3, id}}; return f; }
KERNEL(member_of_result) { out[ID] = made(7).parts[k]; } // finds: read byte 404 of made (7), but
KERNEL(literal_array) { out[ID] = (int[]){4, 5, 6, 7}[k]; } // finds: [100], but
KERNEL(literal_lives_on) {
    int *p = (private int[]){4, 5, 6, k}, *q = (private int[]){8, 9, 10, 11};
    fixed *f = &(private fixed){1, {2}};
    out[ID] = f->parts[0] + q[ID] + p[k]; // finds: [100], but
}
KERNEL(string) { constant char *digits = "0123"; out[ID] = "abcd"[k & 3] + digits[k]; } // finds: read "0123"[100], but "0123" has 5 elements

KERNEL(past_declarations) {
    switch (k & 1) {
        int a[4];
        int *p;
    case 0:
    case 1:
        p = a;
        a[3] = 5;
        goto use;
        int *skipped = a;
    use:
        skipped = p;
        out[ID] = skipped[k]; // finds: read a[100], but a has 4 elements
    }
}

KERNEL(never_set) {
    global const int *p;
    if (k == 3) p = in;
    out[ID] = *p; // finds: read through p, which is null or points to no buffer
}

KERNEL(prototype_in_block) {
    int declared_here(global const int *, int);
    out[ID] = declared_here(in, k);
}
int declared_here(global const int *p, int i) { return (p)[i]; } // finds: read in[100], but in has 64 elements

KERNEL(pointer_from_block) {
    int a[4] = {1, 2, 3, 4};
    out[ID] = ({ int *p = a; p + k; })[0]; // finds: read a[100], but a has 4 elements
}

KERNEL(type_of) {
    __typeof__(in) p = in;
    __typeof__(*out + 0) sum = p[k]; // finds: read in[100], but in has 64 elements
    out[ID] = sum;
}

float product(float a, float b, float c) {
#pragma OPENCL FP_CONTRACT OFF
    float terms[2] = {a, b};
    return terms[a < 0] * terms[1] + c;
}
KERNEL(pragmas) {
#pragma OPENCL FP_CONTRACT OFF
    int sum = as_int(product(1.0f + 0x1p-12f * k, 1.0f + 0x1p-12f * k, -1));
    for (;;)
#pragma unroll 2
        for (int i = 0;; i++) { sum += in[i]; if (i == 2) goto done; }
done:
    _Pragma("unroll") for (int i = 0; i < 2; i++) sum += in[k + i]; // finds: read in[100], but in has 64 elements
    out[ID] = sum;
}

int total(local int *p, int own, int i) {
    p[ID] = own;
    for (int step = 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ID < step) p[ID] += p[ID + step + i / 50 * 50]; // finds: but scratch has 16 elements
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = p[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}
KERNEL(barriers_in_helper) { for (int i = 0; i < 3; i++) out[ID] += total(scratch, in[ID + i], k); }

KERNEL(barriers_in_search) {
    local int done;
    int rounds = 0;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ID == 0) done = in[rounds] > 1001;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[ID] += in[k + rounds++]; // finds: read in[100], but in has 64 elements
    } while (!done);
}

// Leaving this loop early makes i smaller than the program ever could, and out[i - 5000] stray.
KERNEL(left_early) {
    FIRST;
    int i = 0, sum = 0;
    while (1) {
        sum += in[k]; // finds: read in[100], but in has 64 elements
        if (++i >= 2000) break;
    }
    out[i - 2000] = sum + 1;
}

global int *search(global int *out, global const int *p) {
    for (;; p++)
        if (*p == 1010) return out + 1; // finds: read in[100], but in has 64 elements
}
KERNEL(left_without_result) { FIRST; *search(out, in + k) = 7; }

int2 vector_search(global const int *p) { while (true) if (*p++ == 1010) return 1; } // finds: read in[100], but in has 64 elements
fixed struct_search(global const int *p) { do if (*p++ == 1010) return made(2); while (1); }
KERNEL(left_without_other_results) { out[ID] = vector_search(in + k).y + struct_search(in + k).id; }

KERNEL(limit_from_bad_read) {
    long end = in[k]; // finds: read in[100], but in has 64 elements
    for (long i = in[0]; i != end; i++) out[ID] += table[i - 1000];
}

KERNEL(divides_by_bad_read) { out[ID] = 100000 / in[k]; } // finds: read in[100], but in has 64 elements

KERNEL(called_elsewhere) { out[ID] = in[k]; } // finds: read in[100], but in has 64 elements
void never_called(void) { called_elsewhere(0, 0, 0, 0, 0); }

#ifdef __has_builtin
#if __has_builtin(__builtin_expect) && !__has_builtin(__builtin_of_no_device)
#define LIKELY(x) __builtin_expect(x, 1)
#endif
#endif
#ifndef LIKELY
#define LIKELY(x) (x)
#endif
KERNEL(feature_test) { if (LIKELY(in[0] > 0)) out[ID] = in[k]; } // finds: read in[100], but in has 64 elements
