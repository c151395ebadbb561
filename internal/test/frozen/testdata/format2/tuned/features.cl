//clbindgen:tune TILE = 2, 4, 8
//clbindgen:tune STEP = 1, 2
//clbindgen:tune where TILE % STEP == 0 && !(TILE > max(4, STEP << 3))
#ifndef TILE
#define TILE 2
#endif
#ifndef STEP
#define STEP 1
#endif

//clbindgen:global n * TILE
//clbindgen:group TILE / STEP
//clbindgen:require n <= 10 * STEP
kernel void sizes(global int *out, int n) {
    if (get_global_id(0) == 0) out[0] = get_global_size(0), out[1] = get_local_size(0);
}

kernel void spread(global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i * STEP] = STEP;
}
