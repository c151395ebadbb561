// Each kernel is launched with k = 3, for which it reads past the end of in and discards what it
// gets, and with k = 100, for which it uses such a value. The other rules are those of accesses.cl.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
// With k = 3, only the last work-item is past the end, and only it is not wanted.
#define I (ID + 61 + (k - 3))
#define WANTED (ID < k)

KERNEL(guarded) {
    int v = in[I]; // finds: but in has 64 elements
    if (WANTED) out[ID] = v;
}

KERNEL(early_return) {
    int v = in[I]; // finds: but in has 64 elements
    if (!WANTED) return;
    out[ID] = v;
}

KERNEL(conditional) {
    int v = in[I]; // finds: but in has 64 elements
    out[ID] = WANTED ? v : 0;
}

KERNEL(replaced) {
    int v = in[I]; // finds: but in has 64 elements
    v = WANTED ? v + 1 : 0;
    out[ID] = v;
}

KERNEL(overwritten) {
    int v = in[I]; // finds: but in has 64 elements
    if (!WANTED) v = 0;
    out[ID] = v;
}

KERNEL(arithmetic) {
    float a = in[I], b; // finds: but in has 64 elements
    b = sqrt(a) * 2 + (a > 5 ? 1 : 2), b += a;
    b++;
    if (WANTED) out[ID] = b;
}

KERNEL(prefetch_in_loop) {
    int next = in[0], sum = 0;
    for (int i = 0; i < k + 61; i++) {
        int current = next;
        next = in[i + 1]; // finds: read in[64], but in has 64 elements
        sum += current;
    }
    out[ID] = sum;
}

KERNEL(as_an_index) {
    int i = in[I] & 7; // finds: but in has 64 elements
    int v = table[i];
    if (WANTED) out[ID] = v;
}

KERNEL(decides_a_branch) {
    int v = in[I]; // finds: but in has 64 elements
    if (WANTED && v > 5) out[ID] = 1;
}

KERNEL(decides_an_effect) {
    int v = in[I]; // finds: but in has 64 elements
    int unused = WANTED && v > 5 && (out[ID] = 1);
}

int load(global const int *p, int i) { return p[i] + 1; } // finds: but in has 64 elements
KERNEL(from_helper) {
    int v = load(in, I);
    if (WANTED) out[ID] = v;
}

int twice(int v) { return 2 * v; }
void store_if(global int *p, bool wanted, int v) { if (wanted) *p = v; }
KERNEL(to_helper) { store_if(out + ID, WANTED, twice(twice(in[I]))); } // finds: but in has 64 elements

typedef struct { int a, b; } pair;
KERNEL(in_parts) {
    pair p;
    int4 lanes = 0;
    int list[2];
    p.a = in[I], p.b = 1; // finds: but in has 64 elements
    lanes.y = p.a;
    list[k & 1] = lanes.y + p.b;
    if (WANTED) out[ID] = list[k & 1];
}

KERNEL(vector_read) {
    int2 v = vload2(I - 32, in); // finds: but in has 64 elements
    if (WANTED) out[ID] = v.y + ((int2)v.x).y;
}

// The value that is used is that of a later bad read.
KERNEL(names_the_used_read) {
    int ignored = in[k + 500];
    int v = in[I]; // finds: but in has 64 elements
    if (ID > 9) out[0] = ignored;
    if (WANTED) out[ID] = v;
}

KERNEL(through_local_memory) {
    int v = in[I]; // finds: but in has 64 elements
    if (WANTED) scratch[ID] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = scratch[0];
}

KERNEL(address_is_taken) {
    int v = in[I - 1]; // finds: but in has 64 elements
    int *p = &v;
    if (WANTED) out[ID] = *p;
}

KERNEL(from_block) {
    int v = in[I]; // finds: but in has 64 elements
    if (WANTED) out[ID] = ({ int w; w = v; });
}
