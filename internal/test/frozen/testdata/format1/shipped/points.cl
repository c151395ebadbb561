typedef struct { int x, y; } point;

kernel void flip(global point *p) { *p = (point){p->y, p->x}; }
