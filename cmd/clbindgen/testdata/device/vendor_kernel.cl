#include "shapes.h"

#ifndef ON_DEVICE
kernel void absent(global int *out) { *out = 1; }
#endif

kernel void present(global int *out) {
#ifdef ON_DEVICE
    *out = 2;
#else
    *out = 3;
#endif
}
