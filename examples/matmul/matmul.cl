// A group of GROUP_X by GROUP_Y work-items computes one tile of the product. Each of them
// computes COLUMNS by ROWS cells, and the group keeps DEPTH terms of each in local memory.
//clbindgen:tune GROUP_X = 8, 16, 32
//clbindgen:tune GROUP_Y = 4, 8, 16
//clbindgen:tune COLUMNS = 1, 2, 4, 8
//clbindgen:tune ROWS = 1, 2, 4, 8
//clbindgen:tune DEPTH = 8, 16
//clbindgen:tune where GROUP_X * GROUP_Y <= 256

#ifndef GROUP_X
#define GROUP_X 16
#endif
#ifndef GROUP_Y
#define GROUP_Y 16
#endif
#ifndef COLUMNS
#define COLUMNS 1
#endif
#ifndef ROWS
#define ROWS 1
#endif
#ifndef DEPTH
#define DEPTH 16
#endif

#define TILE_WIDTH (GROUP_X * COLUMNS)
#define TILE_HEIGHT (GROUP_Y * ROWS)

// It sets c to a times b, where all are squares of n by n cells.
//clbindgen:global (n + GROUP_X * COLUMNS - 1) / (GROUP_X * COLUMNS) * GROUP_X, (n + GROUP_Y * ROWS - 1) / (GROUP_Y * ROWS) * GROUP_Y
//clbindgen:group GROUP_X, GROUP_Y
//clbindgen:require min(len(a), len(b), len(c)) >= n * n
__attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1)))
kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
    local float part_of_a[TILE_HEIGHT][DEPTH], part_of_b[DEPTH][TILE_WIDTH];
    int x = get_local_id(0), y = get_local_id(1), item = y * GROUP_X + x;
    int left = get_group_id(0) * TILE_WIDTH, top = get_group_id(1) * TILE_HEIGHT;
    float sum[ROWS][COLUMNS] = {{0}};

    for (int start = 0; start < n; start += DEPTH) {
        // What lies outside a matrix counts as zero.
        for (int i = item; i < TILE_HEIGHT * DEPTH; i += GROUP_X * GROUP_Y) {
            int row = top + i / DEPTH, column = start + i % DEPTH;
            part_of_a[i / DEPTH][i % DEPTH] = row < n && column < n ? a[row * n + column] : 0;
        }
        for (int i = item; i < DEPTH * TILE_WIDTH; i += GROUP_X * GROUP_Y) {
            int row = start + i / TILE_WIDTH, column = left + i % TILE_WIDTH;
            part_of_b[i / TILE_WIDTH][i % TILE_WIDTH] = row < n && column < n ? b[row * n + column] : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int term = 0; term < DEPTH; term++) {
            for (int i = 0; i < ROWS; i++) {
                for (int j = 0; j < COLUMNS; j++) {
                    sum[i][j] += part_of_a[i * GROUP_Y + y][term] * part_of_b[term][j * GROUP_X + x];
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++) {
            int row = top + i * GROUP_Y + y, column = left + j * GROUP_X + x;
            if (row < n && column < n) c[row * n + column] = sum[i][j];
        }
    }
}
