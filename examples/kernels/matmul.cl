// T is float or double: see the go:generate line in doc.go.

// It sets c, of m rows and n columns, to a times b. Groups are squares of
// tile by tile work-items, and each keeps one tile of a and one of b in local
// memory.
//clbindgen:name MatMul
//clbindgen:args
//clbindgen:global (n + tile - 1) / tile * tile, (m + tile - 1) / tile * tile
//clbindgen:require len(a) >= m * k && len(b) >= k * n && len(c) >= m * n
//clbindgen:require len(tile_a) >= tile * tile && len(tile_b) >= tile * tile
kernel void matmul(global T *c, global const T *a, global const T *b, int m, int n, int k,
                   int tile, local T *tile_a, local T *tile_b) {
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    T sum = 0;
    for (int start = 0; start < k; start += tile) {
        // The parts of a tile that lie outside its matrix hold zeros.
        bool in_a = row < m && start + x < k;
        bool in_b = column < n && start + y < k;
        tile_a[y * tile + x] = in_a ? a[row * k + start + x] : 0;
        tile_b[y * tile + x] = in_b ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < tile; i++) sum += tile_a[y * tile + i] * tile_b[i * tile + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
