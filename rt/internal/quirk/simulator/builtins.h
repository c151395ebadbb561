// Oclgrind's detector of uninitialised values ends a launch at a built-in function that
// returns a second result through a private or local pointer. These do without them.
// They are macros so that a finding has the line of the call.

// Without the precompiled header, the declarations of these functions are still to come.
#ifdef _OPENCL_H_

#define sincos(x, cosine) ({ \
    __typeof__(cos(*(cosine))) clbindgen_x = (x); \
    *(cosine) = cos(clbindgen_x); \
    sin(clbindgen_x); })

#define modf(x, whole) ({ \
    __typeof__(trunc(*(whole))) clbindgen_x = (x), clbindgen_zero = 0; \
    *(whole) = trunc(clbindgen_x); \
    copysign(isinf(clbindgen_x) ? clbindgen_zero : clbindgen_x - trunc(clbindgen_x), clbindgen_x); })

#define fract(x, whole) ({ \
    __typeof__(floor(*(whole))) clbindgen_x = (x), clbindgen_zero = 0; \
    *(whole) = floor(clbindgen_x); \
    isnan(clbindgen_x) ? clbindgen_x : \
    isinf(clbindgen_x) || clbindgen_x == 0 ? copysign(clbindgen_zero, clbindgen_x) : \
    fmin(clbindgen_x - floor(clbindgen_x), nextafter(clbindgen_zero + 1, clbindgen_zero)); })

// ilogb gives the largest or smallest int for zero, an infinity and a NaN.
#define frexp(x, exponent) ({ \
    __typeof__(fabs(x)) clbindgen_x = (x); \
    __typeof__(ilogb(x)) clbindgen_e = ilogb(clbindgen_x); \
    clbindgen_e = clbindgen_e < -2000 || clbindgen_e > 2000 ? 0 : clbindgen_e + 1; \
    *(exponent) = clbindgen_e; \
    ldexp(clbindgen_x, -clbindgen_e); })

#endif
