//clbindgen:tune PER_ITEM = 1, 2
#ifndef PER_ITEM
#define PER_ITEM 1
#endif

kernel void per_item(global int *hits, int n) {
    int i = get_global_id(0);
    if (i >= n / PER_ITEM) return;
    for (int j = 0; j < PER_ITEM; j++) hits[i * PER_ITEM + j]++;
}

kernel void plain_bound(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i] += PER_ITEM > 0;
}
