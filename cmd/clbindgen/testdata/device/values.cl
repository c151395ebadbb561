// Unions and packed structs that are passed by value, in kernels of many shapes.

typedef union { float3 vector; uint words[4]; } overlay;
struct __attribute__((packed)) message { char kind; int count; long big; };

kernel void last_word(global uint *out, const overlay u) { out[0] = u.words[3]; }

kernel void read_message(global long *out, struct message m) {
    out[0] = m.count;
    out[1] = m.big;
}

// A compiler may keep each of these as the vector of three that it holds.
typedef struct __attribute__((packed)) { ushort3 vector; } small_vector;
typedef union { long3 vector; char8 bytes[4]; } wide_vector;

kernel void read_vectors(global long *out, small_vector s, wide_vector w, int asVector) {
    out[0] = s.vector.z;
    out[1] = asVector ? w.vector.z : w.bytes[3].s7;
}

#ifndef GROUP
#define GROUP 4
#endif

// The attribute comes from the prototype, and each group has its own local array.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reverse_words(global uint *, overlay);

kernel void reverse_words(global uint *restrict out, overlay u) {
    local uint shared[GROUP];
    size_t i = get_local_id(0);
    shared[i] = u.words[i] + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[GROUP - 1 - i];
}

// The last parameter hides the name of the first one's type.
kernel void hide_type(global uint *out, overlay u, uint overlay) { out[0] = u.words[3] + overlay; }

#ifndef EXTRA
#define EXTRA 0
#endif

#define JOIN(a, b) a##b
#define MEMBER_KERNEL(name, type, member) \
    kernel void JOIN(member_, name)(global uint *out, type value) { out[0] = value.member + EXTRA; }
#define EACH_MEMBER(make) make(word, overlay, words[3]) make(count, struct message, count) make(plain, uint2, y)
EACH_MEMBER(MEMBER_KERNEL)

// A kernel that another calls keeps its parameters.
kernel void callee(global uint *out, overlay u, int index) { out[0] = u.words[index]; }

kernel void caller(global uint *out) {
    overlay u;
    u.words[0] = 7;
    callee(out, u, 0);
}
