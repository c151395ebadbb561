// Each macro here stands for one that a device defines otherwise.
#ifndef MASS
#define MASS float
#endif
#ifndef ROWS
#define ROWS 2
#endif
#ifndef INNER
#define INNER int
#endif
#ifndef WIDE_PART
#define WIDE_PART int
#endif
#ifndef EXACT
#define EXACT 2
#endif
#ifndef COUNT
#define COUNT int
#endif
#ifndef OTHER_COUNT
#define OTHER_COUNT int
#endif
#ifndef SPACE
#define SPACE global
#endif
#ifndef TILE
#define TILE 16
#endif
#ifndef GAIN
#define GAIN 0.1f
#endif
#define PRECISE (1.0 / 3)
#define LABEL "label"
#define LOWEST LONG_MIN
#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)

typedef enum { FAST, SLOW = EXACT } mode;
typedef struct {
#ifdef SWAPPED
    int b, a;
#else
    int a, b;
#endif
} swapped;
typedef struct { char cells[ROWS][6 / ROWS]; } grid;
typedef struct { struct { INNER x; } inner[2]; } holder;
typedef struct {
    MASS mass;
    swapped s;
    grid g;
    holder h;
    char CAT(pad, __LINE__);
    float length, min, max, later;
    mode how;
} body;
typedef COUNT count;
kernel void move(SPACE body *b) {}
kernel void shift(short s) {}
kernel void counted(count n) {}

// Macros that come later must not change the checks.
#define later 1
#undef min
#define min(a, b) a
#ifndef max
#define max(a, b) a
#endif

#ifdef OTHER_BRANCH
kernel void either(OTHER_COUNT n) {}
#else
kernel void either(count n) {}
#endif

#define MAKE(name, T) kernel void made_##name(T x) {}
#if defined(OTHER_BRANCH)
MAKE(either, int)
#elif defined(OTHER_TYPE)
MAKE(either, float)
#else
MAKE(either, int)
#endif

#ifndef NARROW
enum { ONLY_WIDE = 1 };
typedef struct { WIDE_PART x; } part;
typedef struct { double d; part p; } whole;
kernel void wide(global whole *w) {}
kernel void step(double dt) {} // The library has one too.
#else
void helper(int wide) {}
#endif

#ifdef cl_khr_fp64
#define TYPES(X) X(float) X(double)
#else
#define TYPES(X) X(float)
#endif
#define FILL(T) typedef struct { T x; } box_##T; kernel void fill_##T(global box_##T *a) {}
TYPES(FILL)
