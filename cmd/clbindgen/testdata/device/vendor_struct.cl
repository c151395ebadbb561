#include "shapes.h"

typedef struct {
#ifdef ON_DEVICE
    short count, extra;
#else
    short extra, count;
#endif
} tally;

kernel void bump(global tally *t) { t->count++; }
