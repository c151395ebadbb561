// T is float or double: see the go:generate line in doc.go.

//clbindgen:const TILE
#define TILE 16

// It sets c, of m rows and n columns, to a times b. Each group keeps one tile
// of a and one of b in local memory.
//clbindgen:name MatMul
//clbindgen:args
//clbindgen:global (n + TILE - 1) / TILE * TILE, (m + TILE - 1) / TILE * TILE
//clbindgen:require len(a) >= m * k && len(b) >= k * n && len(c) >= m * n
__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matmul(global T *c, global const T *a, global const T *b, int m, int n, int k) {
    local T tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    T sum = 0;
    for (int start = 0; start < k; start += TILE) {
        tile_a[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
        tile_b[y][x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++) sum += tile_a[y][i] * tile_b[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
}
