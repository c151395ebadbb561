// What every instrumented kernel starts with. It is joined into one line, so it can hold
// no directive. It must build as OpenCL C 1.1, which has no static functions. No function
// may return a struct: inlining one leaves an intrinsic that Oclgrind cannot run.

// These stand in a span for the number of an object. Below them, clbindgen_no_object - SPACES
// is for a pointer from memory or a number, which may lead into any object in those address spaces.
enum {
    clbindgen_proved = -1, // it needs no check
    clbindgen_no_object = -2 // a null pointer, or one that was never set
};

typedef struct {
    ulong start, size;
    int object;
} clbindgen_span;

// An object that a pointer of unknown origin may lead into, and the bit of its address space.
typedef struct {
    clbindgen_span span;
    int space;
} clbindgen_candidate;

// The same as Record in Go.
typedef struct {
    int site, object;
    long offset, size, work_item[3];
} clbindgen_record;

// Each work-item has one of these, and hands it to the functions that it calls.
typedef struct {
    __global clbindgen_record *record;
    // The list is empty unless the kernel has a pointer of unknown origin.
    __private clbindgen_candidate *candidates;
    int candidate_count;
    uint faults;
} clbindgen_state;

__attribute__((always_inline)) void clbindgen_report(__private clbindgen_state *state, int site, int object, long offset, long size) {
    __global clbindgen_record *record = state->record;
    state->faults++;
    if (record != 0 && atomic_cmpxchg(&record->site, 0, site + 1) == 0) {
        record->object = object;
        record->offset = offset;
        record->size = size;
        record->work_item[0] = get_global_id(0);
        record->work_item[1] = get_global_id(1);
        record->work_item[2] = get_global_id(2);
    }
}

// Returns whether so many bytes at an address lie in a span, and reports them if not.
__attribute__((always_inline)) bool clbindgen_check(__private clbindgen_state *state, int site, clbindgen_span span, ulong address, ulong size) {
    if (span.object == clbindgen_proved) return true;
    ulong offset = address - span.start;
    ulong limit = span.size >= size ? span.size - size + 1 : 0;
    if (__builtin_expect(offset < limit || size == 0, 1)) return true;
    clbindgen_report(state, site, span.object, offset, span.size);
    return false;
}

// Puts an object at its place in the list of candidates, if the kernel keeps one.
__attribute__((always_inline)) void clbindgen_list(__private clbindgen_state *state, int place, int space, clbindgen_span span) {
    if (place < state->candidate_count) {
        state->candidates[place].span = span;
        state->candidates[place].space = space;
    }
}

// This is clbindgen_check for a pointer that may be of unknown origin. It then goes by the
// object that holds the access, or else the nearest.
__attribute__((always_inline)) bool clbindgen_find_and_check(__private clbindgen_state *state, int site, clbindgen_span span, ulong address, ulong size) {
    if (span.object < clbindgen_no_object) {
        int spaces = clbindgen_no_object - span.object;
        long least = 1 << 30; // Further away, it would be a wild guess.
        span.object = clbindgen_no_object;
        for (int i = 0; i < state->candidate_count; i++) {
            clbindgen_span candidate = state->candidates[i].span;
            long before = candidate.start - address, after = address + size - (candidate.start + candidate.size);
            long distance = before > 0 ? before : after; // not above 0 if it holds the access
            if ((state->candidates[i].space & spaces) != 0 && candidate.size > 0 && distance < least) {
                least = distance;
                span = candidate;
            }
        }
    }
    return clbindgen_check(state, site, span, address, size);
}

// Returns whether a subscript or coordinate is below a length, and reports it if not.
__attribute__((always_inline)) bool clbindgen_check_index(__private clbindgen_state *state, int site, long index, long length) {
    if (__builtin_expect((ulong)index < (ulong)length, 1)) return true;
    clbindgen_report(state, site, clbindgen_no_object, index, length);
    return false;
}

// The bytes from the first element of a copy to the end of its last. It does not overflow.
__attribute__((always_inline)) ulong clbindgen_copy_size(ulong count, ulong stride, ulong element_size) {
    if (count == 0) return 0;
    if (count >> 40 != 0 || stride >> 40 != 0 || (count >> 20 != 0 && stride >> 20 != 0)) return (ulong)1 << 62;
    ulong elements = (count - 1) * stride + 1;
    return elements >> 48 != 0 ? (ulong)1 << 62 : elements * element_size;
}

// Returns whether an image's channels are of the class that a function needs, and reports
// them if not.
__attribute__((always_inline)) bool clbindgen_check_format(__private clbindgen_state *state, int site, long needed, long actual) {
    if (__builtin_expect(actual == needed || actual < 0, 1)) return true;
    clbindgen_report(state, site, clbindgen_no_object, actual, 0);
    return false;
}

// A loop that waits for a value from memory could go on for ever on the zeros of bad
// reads. Such a loop asks this before each iteration.
__attribute__((always_inline)) bool clbindgen_goes_on(__private clbindgen_state *state) {
    return state->faults < 1024;
}
