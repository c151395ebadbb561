// Running sums through a table that is stored by rows.

// scan_rows sets each element to the sum of its row up to there.
kernel void scan_rows(global float *out, global const float *in, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int col = 0; col < cols; col++) {
        sum += in[row * cols + col];
        out[row * cols + col] = sum;
    }
}

// scan_columns does the same down each column, and reads the last sum back from memory.
kernel void scan_columns(global float *out, global const float *in, int rows, int cols) {
    int col = get_global_id(0);
    if (col >= cols) return;
    out[col] = in[col];
    for (int row = 1; row < rows; row++) out[row * cols + col] = out[(row - 1) * cols + col] + in[row * cols + col];
}
