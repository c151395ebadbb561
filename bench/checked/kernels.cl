// The first five kernels take indexes from memory, so no launch of them can be proved
// to fit. The indexes of the next six come from ids and scalars.

// Gather copies the elements of src that index names.
kernel void gather(global float *dst, global const float *src, global const int *index, int n) {
    int i = get_global_id(0);
    if (i < n) dst[i] = src[index[i]];
}

// GatherRows copies the rows of src that index names, as an embedding layer does.
kernel void gather_rows(global float *dst, global const float *src, global const int *index, int width, int rows) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= rows) return;
    dst[y * width + x] = src[index[y] * width + x];
}

// SparseProduct multiplies x by a matrix in compressed sparse row form.
kernel void sparse_product(global float *y, global const int *starts, global const int *columns,
                           global const float *values, global const float *x, int rows) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += values[j] * x[columns[j]];
    y[row] = sum;
}

// Histogram counts each key in its bin.
kernel void histogram(global uint *bins, global const int *keys, int n) {
    int i = get_global_id(0);
    if (i < n) atomic_inc(&bins[keys[i]]);
}

// LookUp applies a tone curve to 12-bit samples.
kernel void look_up(global float *dst, global const ushort *samples, global const float *curve, int n) {
    int i = get_global_id(0);
    if (i < n) dst[i] = curve[samples[i]];
}

// Saxpy adds a times x to y.
kernel void saxpy(global float *y, global const float *x, float a, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += a * x[i];
}

// Transpose turns the rows of src into the columns of dst.
kernel void transpose(global float *dst, global const float *src, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    dst[x * h + y] = src[y * w + x];
}

// Stencil averages the 3 x 3 pixels around each one.
kernel void stencil(global float *dst, global const float *src, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += src[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)];
    dst[y * w + x] = sum / 9;
}

// Nbody gives the strength of the pull on each body. A body's w is its mass.
kernel void nbody(global float *pull, global const float4 *bodies, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float3 position = bodies[i].xyz, sum = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = other.xyz - position;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        sum += other.w * inverse * inverse * inverse * d;
    }
    pull[i] = length(sum);
}

// Matmul multiplies matrices of n x n.
kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

#define TILE 16
//clbindgen:const TILE

// MatmulTiled is Matmul through local memory, for an n that is a multiple of TILE.
//
//clbindgen:global n, n
//clbindgen:group TILE, TILE
kernel void matmul_tiled(global float *c, global const float *a, global const float *b, int n) {
    local float tile_a[TILE][TILE], tile_b[TILE][TILE];
    int x = get_global_id(0), y = get_global_id(1);
    int lx = get_local_id(0), ly = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        tile_a[ly][lx] = a[y * n + start + lx];
        tile_b[ly][lx] = b[(start + ly) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += tile_a[ly][k] * tile_b[k][lx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

// Empty does nothing, so that launching is all that is timed.
//
//clbindgen:global 1
kernel void empty(void) {}
