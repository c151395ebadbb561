//clbindgen:const PAD
#define PAD 1
#ifndef TILE
#define TILE 4
#endif
#ifndef wpt
#define wpt 2
#endif

// It stores the sizes that it was launched with.
//clbindgen:tune TILE = 2, 4, 1 << 3
//clbindgen:tune wpt = 1, 2, 4
//clbindgen:tune where TILE % wpt == 0 && -wpt >= -min(TILE, 4 * PAD)
//clbindgen:global n * TILE, (n + wpt - 1) / wpt
//clbindgen:group TILE / wpt, PAD
//clbindgen:require len(sizes) >= 3 && n <= 10 * wpt
//clbindgen:require get_local_size(0) * wpt == TILE
kernel void tiles(global int *sizes, int n) {
    if (get_global_id(0) + get_global_id(1) > 0) return;
    sizes[0] = get_global_size(0), sizes[1] = get_global_size(1), sizes[2] = get_local_size(0);
}
