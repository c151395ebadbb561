// With k = 100, each kernel has a bad read whose zero would keep a loop going for ever. The other
// rules are those of accesses.cl.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define k at[0]
#define ID ((int)get_global_id(0))

KERNEL(zero_step) {
    int step = in[k]; // finds: read in[100]
    for (int j = 0; j < 5000; j += step) out[ID]++;
}

KERNEL(step_from_a_branch) {
    int step = 0, j = 0;
    if (in[k] > 0) step = 1; // finds: read in[100]
    while (j < 5) {
        out[ID]++;
        j += step;
    }
}

KERNEL(doubles_zero) {
    for (int j = in[k]; j < 5000; j *= 2) out[ID]++; // finds: read in[100]
}

KERNEL(float_step) {
    float step = in[k]; // finds: read in[100]
    for (float t = 0; t < 5000; t += step) out[ID]++;
}

KERNEL(bound_wraps) {
    uint last = in[k] - 1; // finds: read in[100]
    for (uint j = 0; j <= last; j++) out[ID]++;
}

KERNEL(never_below_zero) {
    uint first = in[k]; // finds: read in[100]
    for (uint j = 1010; j >= first; j--) out[ID]++;
}

KERNEL(step_is_skipped) {
    int j = 0;
    while (j < 5) {
        out[ID]++;
        if (in[k] == 0) continue; // finds: read in[100]
        j++;
    }
}

KERNEL(ends_by_break) {
    for (int j = 0; ID < 9; j++) {
        out[ID]++;
        if (in[k] != 0) break; // finds: read in[100]
    }
}

int rounds(int step) {
    volatile int count = 0;
    for (int j = 0; j < 5000; j += step) count++;
    return count;
}
KERNEL(step_to_helper) { out[ID] = rounds(in[k]); } // finds: read in[100]

void fetch(global const int *p, int *to) { *to = *p; } // finds: read in[100]
KERNEL(step_through_pointer) {
    int step;
    fetch(in + k, &step);
    for (int j = 0; j < 5000; j += step) out[ID]++;
}

KERNEL(jumps_back) {
    int j = k;
again:
    if (in[j] != 1010) { // finds: read in[100]
        j++;
        goto again;
    }
    out[ID] = j;
}

int position(global const int *p, int j) {
again:
    if (p[j] == 1010) return j; // finds: read in[100]
    j++;
    goto again;
}
KERNEL(helper_jumps_back) { out[ID] = position(in, k); }
