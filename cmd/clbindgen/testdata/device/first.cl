#include "shapes.h"

float weight(body b) { return TWICE(b.mass) + SHIFT; }
