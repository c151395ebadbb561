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
    int overread; // 1 if a read outside it is no fault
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

// A note is 0, or describes a bad access. From its lowest bit up, it holds the site plus 1, the
// object less clbindgen_no_object, the flag clbindgen_has_index, and as much of the offset as there
// is room for. With that flag, its upper half is an index instead. Each build says how many bits
// the first two need. A check only sets a note, so a loop with checks can still be unrolled, and its
// loads overlapped.
typedef ulong clbindgen_note;
enum { clbindgen_offset_shift = clbindgen_site_bits + clbindgen_object_bits + 1, clbindgen_has_index = 1 << (clbindgen_offset_shift - 1) };

// Each work-item has one of these, and hands it to the functions that it calls.
typedef struct {
    // The work-item's first fault, which it reports when it ends.
    clbindgen_note fault;
    // The value of a bad read. A compiler that knew it to be 0 would move a product with it
    // into the branch of the check, away from the sum that it should be fused with.
    int zero;
    // Where a bad read and a bad write of global memory go, if their checks do not branch.
    __global void *zeros, *sink;
    uint rounds_after_fault;
    // The list is empty unless the kernel has a pointer of unknown origin.
    __private clbindgen_candidate *candidates;
    int candidate_count;
} clbindgen_state;

// Copies a note to another, unless that is already set.
__attribute__((always_inline)) void clbindgen_pass(__private clbindgen_note *to, clbindgen_note from) {
    *to = (uint)*to != 0 ? *to : from;
}

// Returns ok, and notes the access if that is false. detail has the note's upper bits. A site
// of -1 is never noted.
__attribute__((always_inline)) bool clbindgen_note_unless(bool ok, __private clbindgen_note *note, int site, int object, ulong detail) {
    clbindgen_note fault = detail + (uint)(((object - clbindgen_no_object) << clbindgen_site_bits) + site + 1);
    *note = ok | (site < 0) | ((uint)*note != 0) ? *note : fault;
    return ok;
}

__attribute__((always_inline)) bool clbindgen_require(bool ok, __private clbindgen_note *note, int site, int object, ulong offset) {
    return clbindgen_note_unless(ok, note, site, object, offset << clbindgen_offset_shift);
}

// Returns whether so many bytes at an address lie in a span. It avoids a subtraction that stops
// at 0, which becomes an intrinsic that Oclgrind cannot run.
__attribute__((always_inline)) bool clbindgen_is_inside(clbindgen_span span, ulong address, ulong size) {
    bool fits = (address - span.start <= span.size - size) & (size <= span.size);
    return fits | (size == 0) | (span.object == clbindgen_proved);
}

__attribute__((always_inline)) bool clbindgen_check(__private clbindgen_note *note, int site, clbindgen_span span, ulong address, ulong size) {
    return clbindgen_require(clbindgen_is_inside(span, address, size), note, site, span.object, address - span.start);
}

// This is clbindgen_check for an index from the start of a span. It takes one 32-bit comparison.
__attribute__((always_inline)) bool clbindgen_check_element(__private clbindgen_note *note, int site, clbindgen_span span, uint index, bool is_signed, ulong size) {
    ulong count = span.size / size;
    bool ok = is_signed ? index < (count >> 31 != 0 ? 1u << 31 : (uint)count) : index < count;
    return clbindgen_note_unless(ok | (span.object == clbindgen_proved), note, site, span.object, (ulong)index << 32 | clbindgen_has_index);
}

// Puts an object at its place in the list of candidates, if the kernel keeps one.
__attribute__((always_inline)) void clbindgen_list(__private clbindgen_state *state, int place, int space, clbindgen_span span) {
    if (place < state->candidate_count) {
        state->candidates[place].span = span;
        state->candidates[place].space = space;
    }
}

// Gives a pointer of unknown origin the span of the object that holds an access, or else of the nearest.
__attribute__((always_inline)) void clbindgen_find(__private clbindgen_state *state, __private clbindgen_span *span, ulong address, ulong size) {
    if (span->object >= clbindgen_no_object) return;
    int spaces = clbindgen_no_object - span->object;
    long least = 1 << 30; // Further away, it would be a wild guess.
    span->object = clbindgen_no_object;
    for (int i = 0; i < state->candidate_count; i++) {
        clbindgen_span candidate = state->candidates[i].span;
        long before = candidate.start - address, after = address + size - (candidate.start + candidate.size);
        long distance = before > 0 ? before : after; // not above 0 if it holds the access
        if ((state->candidates[i].space & spaces) != 0 && candidate.size > 0 && distance < least) {
            least = distance;
            *span = candidate;
        }
    }
}

// Checks the subscript of a vector.
__attribute__((always_inline)) bool clbindgen_check_lane(__private clbindgen_note *note, int site, long index, int lanes) {
    return clbindgen_require((ulong)index < (ulong)lanes, note, site, clbindgen_no_object, index);
}

// The bytes from the first element of a copy to the end of its last. It does not overflow.
__attribute__((always_inline)) ulong clbindgen_copy_size(ulong count, ulong stride, ulong element_size) {
    if (count == 0) return 0;
    if (count >> 40 != 0 || stride >> 40 != 0 || (count >> 20 != 0 && stride >> 20 != 0)) return (ulong)1 << 62;
    ulong elements = (count - 1) * stride + 1;
    return elements >> 48 != 0 ? (ulong)1 << 62 : elements * element_size;
}

// The bytes from an address to the end of a span, or 0 if it is outside.
__attribute__((always_inline)) ulong clbindgen_room(clbindgen_span span, ulong address) {
    return clbindgen_is_inside(span, address, 1) ? span.start + span.size - address : 0;
}

// The shape of an image is its size, and in s3 four times its object plus the class of its
// channels. Any function suits class 3. A proved image has -1 there.
__attribute__((always_inline)) int clbindgen_extent(int4 shape, int dimension) {
    return dimension == 0 ? shape.s0 : dimension == 1 ? shape.s1 : shape.s2;
}

// Checks that an image's channels are of the class that a function needs.
__attribute__((always_inline)) bool clbindgen_check_format(__private clbindgen_note *note, int site, int4 shape, int needed) {
    return clbindgen_require(((shape.s3 & 3) == needed) | ((shape.s3 & 3) == 3), note, site, clbindgen_no_object, shape.s3 & 3);
}

// Checks a coordinate in whole pixels. The note's offset is four times that, plus the dimension.
__attribute__((always_inline)) bool clbindgen_check_pixel(__private clbindgen_note *note, int site, int4 shape, int dimension, int pixel) {
    bool ok = ((uint)pixel < (uint)clbindgen_extent(shape, dimension)) | (shape.s3 < 0);
    return clbindgen_require(ok, note, site, shape.s3 >> 2, (long)pixel * 4 + dimension);
}

// Returns the pixel in which a sampler's coordinate lies. Linear filtering may also ask for the
// far edge, as it may for the near one. What is not a number lies in no pixel.
__attribute__((always_inline)) int clbindgen_pixel_at(int4 shape, int dimension, float coordinate, bool normalized, bool linear) {
    int extent = clbindgen_extent(shape, dimension);
    float position = normalized ? coordinate * extent : coordinate;
    if (linear && position == extent) return extent - 1;
    return (as_uint(position) & INT_MAX) > 0x7f800000 ? INT_MIN : convert_int_sat_rtn(position);
}

// Returns how far a loop's counter moves if it starts at first and may not pass last. That is
// negative if the loop has no rounds, or if the counter might not fit in an int.
__attribute__((always_inline)) int clbindgen_travel(long first, long last, long step) {
    if (step < 1 || step > 1 << 29 || first < -(1 << 29) || last < 0 || last < first || last > 1 << 30) return -1;
    return (uint)(last - first) / (uint)step * (uint)step;
}

// Returns whether an access stays in a span through a whole loop. Its index starts at first,
// and moves by slope for each 1 that the counter travels. No index may wrap around in an int.
__attribute__((always_inline)) bool clbindgen_stays_inside(clbindgen_span span, ulong address, ulong stride, ulong size, long first, long slope, int travel) {
    ulong last = (ulong)first + (long)(int)slope * travel;
    bool is_exact = (slope == (int)slope) & ((first | last) <= INT_MAX);
    return span.object == clbindgen_proved ||
        is_exact & clbindgen_is_inside(span, address + first * stride, size) & clbindgen_is_inside(span, address + last * stride, size);
}

// A loop that waits for a value from memory could go on for ever on the zeros of bad
// reads. Such a loop asks this before each iteration.
__attribute__((always_inline)) bool clbindgen_goes_on(__private clbindgen_state *state) {
    state->rounds_after_fault += (uint)state->fault != 0;
    return state->rounds_after_fault < 1024;
}

__attribute__((always_inline)) int clbindgen_object_of(clbindgen_note fault) {
    return (int)(fault >> clbindgen_site_bits & ((1 << clbindgen_object_bits) - 1)) + clbindgen_no_object;
}

__attribute__((always_inline)) long clbindgen_offset_of(clbindgen_note fault) {
    return (long)fault >> (fault & clbindgen_has_index ? 32 : clbindgen_offset_shift);
}

// Writes a work-item's fault to the launch's record, unless another has done so.
__attribute__((always_inline)) void clbindgen_report(__global clbindgen_record *record, clbindgen_note fault, long size) {
    if (atomic_cmpxchg(&record->site, 0, (int)fault & ((1 << clbindgen_site_bits) - 1)) != 0) return;
    int object = clbindgen_object_of(fault);
    record->object = object < clbindgen_first_variable ? object : object - clbindgen_first_variable + clbindgen_first_in_record;
    record->offset = clbindgen_offset_of(fault);
    record->size = size;
    record->work_item[0] = get_global_id(0);
    record->work_item[1] = get_global_id(1);
    record->work_item[2] = get_global_id(2);
}
