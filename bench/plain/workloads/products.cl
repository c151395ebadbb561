// Products of vectors and of matrices that are stored by rows.

// saxpy adds alpha times x to y.
kernel void saxpy(global float *y, global const float *x, float alpha, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] += alpha * x[i];
}

// matmul sets c to a times b, and keeps each sum in a variable.
kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
    int col = get_global_id(0);
    int row = get_global_id(1);
    if (row >= n || col >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

// matmul_add adds a times b to c, and takes its ids in the order of the subscripts.
kernel void matmul_add(global float *c, global const float *a, global const float *b, int n) {
    int i = get_global_id(0);
    int j = get_global_id(1);
    if (i < n && j < n) {
        for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// matmul_transposed sets c to a times the transpose of b.
kernel void matmul_transposed(global float *c, global const float *a, global const float *b, int n) {
    int col = get_global_id(0);
    int row = get_global_id(1);
    if (row >= n || col >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[col * n + k];
    c[row * n + col] = sum;
}

// matvec sets y to a times x.
kernel void matvec(global float *y, global const float *a, global const float *x, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int col = 0; col < cols; col++) sum += a[row * cols + col] * x[col];
    y[row] = sum;
}

// matvec_transposed adds the transpose of a times x to y.
kernel void matvec_transposed(global float *y, global const float *a, global const float *x, int rows, int cols) {
    int col = get_global_id(0);
    if (col >= cols) return;
    for (int row = 0; row < rows; row++) y[col] += a[row * cols + col] * x[row];
}
