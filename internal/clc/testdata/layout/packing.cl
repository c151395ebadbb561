typedef int __attribute__((aligned(16))) wide_int;
typedef long loose_long __attribute__((aligned(2)));
typedef struct { char a; wide_int b; char c; loose_long d; } typedef_aligned;
typedef struct __attribute__((packed)) { char a; wide_int b; float4 c; } packed_beats_typedef;
typedef struct __attribute__((packed)) { char a; int b __attribute__((aligned(2))); } aligned_beats_packed;
typedef struct { char a; int b __attribute__((packed)); short c; } one_packed;
typedef struct { char a; __attribute__((aligned(8))) char b, c; char d __attribute__((aligned)), e; } shared;
typedef struct { char a; int b __attribute__((aligned(1))); } never_lower;
typedef struct { char a; int b; } __attribute__((__packed__, __aligned__(4))) both;
typedef __attribute__((packed)) struct { char a; int b; } packed_too_early;
typedef struct { char a; int b; } packed_too_late __attribute__((packed));
typedef struct { char a; } size_stays __attribute__((aligned(32)));
typedef struct { char a; size_stays b; char c; } holds_size_stays;
struct __attribute__((packed)) announced;
struct announced { char a; int b; };
typedef struct later __attribute__((aligned(64))) aligned_early;
struct later { short a; };
typedef struct { char a; __attribute__((packed)) struct { long b; }; __attribute__((aligned(32))) union { char c; }; } anonymous;
typedef struct { char a; _Alignas(8) char b; _Alignas(float4) char c; } standard;

#pragma pack(push, outer, 2)
typedef struct { char a; int b __attribute__((aligned(16))); } pragma_beats_aligned;
typedef struct __attribute__((aligned(16))) { char a; int b; } whole_beats_pragma;
#pragma pack(push, 1)
typedef struct { char a; struct { char b; long c; } inner; } nested_one;
#pragma pack(pop, outer)
typedef struct { char a; long b; } popped;
#define PACKED(declaration) _Pragma("pack(push, 4)") declaration _Pragma("pack(pop)")
PACKED(typedef struct { char a; double2 b; } by_operator;)
#pragma pack(1)
typedef union { char a[5]; int b; } packed_union;
#pragma pack()
#pragma pack(3)
typedef struct { char a; int b; } bad_pragma;
#pragma options align=packed
typedef struct { char a; int b; } align_packed;
#pragma align=natural
typedef struct { char a; int b; } align_natural;
#pragma options align=reset
typedef struct { char a; int b; } align_popped;
#pragma options align=reset
typedef struct { char a[sizeof(true)], b[0 ?: 2], c[3 ?: 2]; int d; } align_reset;

kernel void attributes(global typedef_aligned *a, global packed_beats_typedef *b, global aligned_beats_packed *c,
                       global one_packed *d, global shared *e, global never_lower *f, global both *g,
                       global packed_too_early *h, global packed_too_late *i, global size_stays *j,
                       global holds_size_stays *k, global struct announced *l, global aligned_early *m,
                       global standard *n, global wide_int *o, global anonymous *p) {}
kernel void pragmas(pragma_beats_aligned a, whole_beats_pragma b, nested_one c, popped d, by_operator e,
                    packed_union f, bad_pragma g) {}
kernel void aligns(align_packed a, align_natural b, align_popped c, align_reset d) {}
