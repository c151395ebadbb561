// Options change the guards of these kernels, or what comes after them.
#ifndef WIDTH
#define WIDTH 4
#endif

kernel void by_width(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n / WIDTH) hits[i]++;
}

kernel void maybe_guarded(global int *hits, int n) {
    int i = get_global_id(0);
#ifndef UNGUARDED
    if (i >= n) return;
#endif
    hits[i]++;
}

//clbindgen:global n
kernel void directed(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
#ifdef UNGUARDED
    hits[i] += 0;
#endif
}

kernel void capped(global int *hits, int n) {
    int i = get_global_id(0);
    if (i >= n - 1) return;
    if (i >= 2 * WIDTH) return;
    hits[i]++;
}

// The snapshot passes its union as bytes.
typedef union { float f; int n; } number;
kernel void up_to_member(global int *hits, number unused, number count) {
    int i = get_global_id(0);
    if (i < count.n) hits[i]++;
}

#pragma weak increment
int increment(void) { return 1; }
kernel void weakly(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i] += increment();
}

// These are launched over less than their own size.

kernel void grid(global int *hits, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < w && y < h) hits[y * w + x]++;
}

kernel void both_bounds(global int *hits, int n, int m) {
    int i = get_global_id(0);
    if (i < n && i < m) hits[i]++;
}

//clbindgen:global n
kernel void unguarded(global int *hits, int n) { hits[get_global_id(0)]++; }

//clbindgen:global n
kernel void shares_out(global int *hits, int n) {
    int each = n / get_global_size(0);
    for (int j = 0; j < each; j++) hits[get_global_id(0) * each + j]++;
}

//clbindgen:global (n + 15) / 16 * 16
kernel void padded(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}

//clbindgen:require get_global_size(0) <= len(hits)
kernel void limited(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}
