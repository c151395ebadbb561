#define tileSize 4
#define Rows 2
#define ROWS 3
//clbindgen:const tileSize Rows ROWS
typedef struct { int count, Count; } pair;

void note_size(global int2 *size) {
    if (get_global_id(0) + get_global_id(1) == 0) *size = (int2)(get_global_size(0), get_global_size(1));
}

//clbindgen:global tileSize, tile_size
kernel void constant_and_parameter(global int2 *size, int tile_size) { note_size(size); }

//clbindgen:global Rows, ROWS
kernel void two_constants(global int2 *size) { note_size(size); }

//clbindgen:global p.Count, p.count
kernel void two_fields(global int2 *size, pair p) { note_size(size); }

//clbindgen:global maxSize, ROWS
kernel void go_name(global int2 *size, int max_size) { note_size(size); }

//clbindgen:global max(n, 5, m), min(ROWS, 9)
kernel void extremes(global int2 *size, int n, int m) { note_size(size); }

kernel void quarter(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < min(n / 4, 6)) hits[i]++;
}
