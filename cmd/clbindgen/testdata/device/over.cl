// These have proved sizes, and are launched with the caller's too.

// Its condition is checked even where its own size cannot be computed.
//clbindgen:require get_global_size(0) <= len(hits)
kernel void quotient(global int *hits, int n, int part) {
    int i = get_global_id(0);
    if (i < n / part) hits[i]++;
}

// It can count no more than 128 groups.
kernel void few_groups(global int *hits, int n) {
    char group = get_group_id(0);
    int i = group * get_local_size(0) + get_local_id(0);
    if (i >= 0 && i < n) hits[i]++;
}

//clbindgen:roundup
kernel void rounded_area(global int *hits, int w, int h) {
    int i = get_global_id(0);
    if (i < w * h) hits[i]++;
}

//clbindgen:roundup
//clbindgen:group 8
kernel void rounded_groups(global int *hits, int n) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    if (i < n) hits[i]++;
}

//clbindgen:roundup
kernel void rounded_count(global int *hits, int n) {
    if (get_global_id(0) < n) hits[get_global_id(0)]++;
}

//clbindgen:global (n)
kernel void repeated(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}

//clbindgen:global n / 2
kernel void halved(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}

// Its group has a dimension that its guard lacks, so the caller gives the size.
//clbindgen:group 4, 1
kernel void grouped(global int *hits, int n) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}
