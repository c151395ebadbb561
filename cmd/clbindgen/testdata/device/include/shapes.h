#pragma once

typedef enum { SLOW = -1, FAST = 1 << 4 } pace;
typedef struct { char tag; float3 pos; float mass; } body;

// Every compiler that drivers are built on has one of these. clbindgen has none.
#if defined(__clang__) || defined(__llvm__) || defined(__GNUC__) || defined(__NV_CL_C_VERSION)
#define ON_DEVICE
#endif
