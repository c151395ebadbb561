#define CAT_(a, b) a ## b
#define CAT(a, b) CAT_(a, b)
#define EMPTY
#define APPLY(f, x) f(x)
#define POINTER(t) global t *
typedef long unsigned typedef_first, *pointer_too;
int typedef typedef_second;
typedef float table[2][3];

static inline float (*helper(global float (*rows)[4], int (x)))[4];
struct bits { global int *p; };
constant char text[] = "} kernel void fake(";
;

ker\
nel void spli\
ced(global int a<::>) <% %>
%:define DIGRAPH short
kernel void (bracketed)(DIGRAPH (a), global int (*(b)), int typedef_second, typedef_first c) {}
kernel __attribute__((reqd_work_group_size(sizeof(int), 1, 1))) void announced(global table *, int);
void announced(global table *t, int n) {}
void kernel trailing(global float *__attribute__((aligned(16))) __restrict__ a __attribute__((unused)),
                     const __constant volatile uint b[static 4], short unsigned int c, signed d)
    __attribute__((reqd_work_group_size(1, 2, 3))) {}
EMPTY __kernel_exec(64, float4) void CAT(made_, CAT(by, 1))(APPLY(POINTER, CAT(u, char)) a EMPTY, local table b) {}
kernel void images(image1d_t a, __write_only image1d_array_t b, image1d_buffer_t c, const sampler_t d) {}
kernel void empty() {}
