// These discard a bad read through select, a logical operator or a branch. The rules are those of discarded.cl.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))
#define I (ID + 61 + (k - 3))
// With k = 3, only the last work-item is past the end, and only it is not wanted.
#define READ int v = in[I], wanted = ID < k

KERNEL(selected) {
    READ; // finds: but in has 64 elements
    v = select(0, v, wanted);
    out[ID] = v;
}

KERNEL(selected_first) { out[ID] = select(in[I], 1, ID >= k); } // finds: but in has 64 elements

KERNEL(selected_lanes) {
    READ; // finds: but in has 64 elements
    out[ID] = select((int2)1, (int2)v, (uint2)(1, wanted ? 1u << 31 : 1)).y;
}

KERNEL(decides_a_selection) {
    READ; // finds: but in has 64 elements
    int w = select(1, 2, v > 5);
    if (wanted) out[ID] = w;
}

KERNEL(both) {
    READ; // finds: but in has 64 elements
    if (v > 3 && wanted) out[ID] = 1;
}

KERNEL(either) {
    READ; // finds: but in has 64 elements
    if (v < 3 || !wanted) return;
    out[ID] = 1;
}

KERNEL(chain) {
    READ; // finds: but in has 64 elements
    int keep = v > 3 && v < 5000 && wanted && ID >= 0;
    out[ID] = keep;
}

KERNEL(adjusted) {
    READ; // finds: but in has 64 elements
    if (v < 0) v = -v;
    if (wanted) out[ID] = v;
}

// The zero of the bad read takes no branch, and yet decides w.
KERNEL(adjusts_another) {
    READ; // finds: but in has 64 elements
    int w = 1;
    if (v > 1061) {
        w = 2;
    } else if (v > 5) {
        w++;
    }
    if (wanted) out[ID] = w;
}

KERNEL(replaces_itself) {
    READ; // finds: but in has 64 elements
    if (v < 5) v = 5;
    if (wanted) out[ID] = v;
}

KERNEL(adjusted_in_loop) {
    int count = 0, first = I;
    for (int j = first - 2; j <= first; j++)
        if (in[j] > 5) count++; // finds: but in has 64 elements
    if (ID < k) out[ID] = count;
}

KERNEL(adjusts_a_flag) {
    READ; // finds: but in has 64 elements
    bool writes = false;
    if (v > 5) writes = true;
    if (writes && wanted) out[ID] = 1;
}

KERNEL(branch_also_writes) {
    int v = in[I - 1], w = 0; // finds: but in has 64 elements
    if (v > 5) w = 1, out[ID] = 1;
    if (ID > 9) out[0] = w;
}
