// Counted loops, whose checks may be made once before them. The rules are those of accesses.cl.
#define KERNEL(name) kernel void name(global int *out, global const int *in, constant int *table, local int *scratch, global const int *at)
#define ID ((int)get_global_id(0))
// BAD is 0 for the correct launch, and 1 for the other.
#define START int k = at[0], BAD = k / 100, sum = 0

KERNEL(one_too_many) { START; for (int i = 0; i < 64 + BAD; i++) sum += in[i]; out[ID] = sum; } // finds: read in[64], but
KERNEL(inclusive) { START; for (size_t i = 0; i <= 63 + BAD; ++i) sum += in[i]; out[ID] = sum; } // finds: read in[64], but
KERNEL(starts_before) { START; for (int i = -1 - BAD; i < k; i++) sum += in[i + 1]; out[ID] = sum; } // finds: read in[-1], but
KERNEL(backwards) { START; for (int i = 0; i < 64 + BAD; i++) sum += in[63 - i]; out[ID] = sum; } // finds: read in[-1], but
KERNEL(steps) { START; for (uint i = BAD; i < 62; i += 4) sum += in[i + 3]; out[ID] = sum; } // finds: read in[64], but
KERNEL(vectors) { START; for (int i = 0; i < 16; i++) sum += vload4(i, in + BAD).x; out[ID] = sum; } // finds: read in[64], but
KERNEL(writes) { START; if (ID == 0) for (int i = 0; i < 8; i++) out[i * (9 + BAD)] = k; } // finds: write out[70], but

KERNEL(named_index) {
    START;
#pragma unroll 2
    for (int i = 0; i < 8; i++) {
        int row = i * 8, index = row + 7 + BAD;
        sum += in[index]; // finds: read in[64], but
    }
    out[ID] = sum;
}

// In 32 bits, the first and the last index are both 0.
KERNEL(wraps_around) { START; for (uint i = 0; i < 5; i++) sum += in[i * (BAD * 0x40000000u)]; out[ID] = sum; } // finds: read in[1073741824], but
KERNEL(not_even) { START; for (int i = 0; i < 21; i++) sum += in[i * (20 - i) * BAD]; out[ID] = sum; } // finds: read in[64], but
KERNEL(narrowed) { START; for (int i = 0; i < 2; i++) sum += in[(char)(i * 200 * BAD) / 8 + i]; out[ID] = sum; } // finds: read in[-6], but
KERNEL(counter_changes) { START; for (int i = 0; i < 8; i++) { i += 64 * BAD; sum += in[i]; } out[ID] = sum; } // finds: read in[64], but
KERNEL(bound_grows) { START, n = 8; for (int i = 0; i < n; i++) { sum += in[i]; n += BAD * (i < 70); } out[ID] = sum; } // finds: read in[64], but
KERNEL(pointer_moves) { START; for (int i = 0; i < 8; i++) { sum += in[i]; in += 15 * BAD; } out[ID] = sum; } // finds: read in[64], but
KERNEL(index_changes) { START; for (int i = 0; i < 8; i++) { int j = i; j += 64 * BAD; sum += in[j]; } out[ID] = sum; } // finds: read in[64], but
KERNEL(shadows) { START, j = 0; for (int i = 0; i < 8; i++) { int j = at[0] / 100 * 64; sum += in[j + i]; } out[ID] = sum + j; } // finds: read in[64], but
KERNEL(bound_in_memory) { START; for (int i = 0; i < at[0] + 61; i++) sum += in[i]; out[ID] = sum; } // finds: read in[64], but
KERNEL(bound_in_memory_grows) { START; for (int i = 0; i <= out[ID]; i++) out[ID] += in[i] > 0 && i < k; } // finds: read in[64], but

// The whole range is not inside, but the correct launch stops in time.
KERNEL(stops_early) {
    START;
    for (int i = 0; i < 1000; i++) {
        if (i == 64 + BAD) break;
        if (i == 5) continue;
        sum += in[i]; // finds: read in[64], but
    }
    out[ID] = sum;
}

KERNEL(returns_early) {
    START, i;
    for (i = 0; i < 64; i++) {
        out[ID] += in[i + 62 * BAD]; // finds: read in[64], but
        if (i == 9) return;
    }
}

KERNEL(unsigned_index) { START; uint i = 0xffffffffu * BAD; out[ID] = in[i]; } // finds: read in[4294967295], but
