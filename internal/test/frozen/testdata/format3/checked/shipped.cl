// The host proves or refuses each launch, and rounds its size up.
kernel void fill(global int *a, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] = 7;
}

// The usual build checks a buffer, a variable and an image.
kernel void gather(global int *out, global const int *at, read_only image2d_t im) {
    int table[4] = {10, 20, 30, 40};
    out[at[0]] = table[at[1]] + read_imagef(im, (int2)(at[2], 0)).x;
}

// With too large an n, only the general build can tell.
kernel void maybe(global int *a, global const int *on, int n) {
    if (*on) a[n] = 7;
}

//clbindgen:overread in
kernel void peek(global int *out, global const int *in) {
    *out = in[*out];
}

//clbindgen:unchecked
kernel void trusted(global int *a) {
    a[a[0]] = 7;
}
