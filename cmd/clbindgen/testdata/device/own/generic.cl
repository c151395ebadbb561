typedef struct { int id; REAL speed; } particle;
typedef struct { REAL low, high; } span;

kernel void damp(global particle *geo, REAL by, int n) {
    int i = get_global_id(0);
    if (i < n) geo[i].speed *= by;
}

kernel void widen(global span *s, int n) {
    int i = get_global_id(0);
    if (i < n) s[i].high += s[i].low;
}
