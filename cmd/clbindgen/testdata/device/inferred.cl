// Each kernel adds to the elements of hits that its guard or loop lets through.

int id(uint d) { return mad24((int)get_group_id(d), (int)get_local_size(d), (int)get_local_id(d)); }

kernel void from_groups(global int *hits, int nx, int ny, int nz) {
    int x = get_group_id(0) * get_local_size(0) + get_local_id(0), y = id(1), z = id(2);
    if (x >= nx || y >= ny || z >= nz) return;
    hits[(z * ny + y) * nx + x]++;
}

kernel void striding(global int *hits, int n) {
    int first = get_global_id(0), stride = get_global_size(0);
    for (int i = first; i < n; i += stride) hits[i]++;
}

kernel void striding_narrowly(global int *hits, uchar last) {
    uchar i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    while (i <= last) {
        hits[i]++;
        i += get_num_groups(0) * get_local_size(0);
    }
}

kernel void over_area(global int *hits, int w, int h) {
    int i = get_global_id(0);
    if (i < w * h) hits[i]++;
}

kernel void all_but_last(global int *hits, uint n) {
    if (get_global_id(0) >= n - 1) return;
    hits[get_global_id(0)]++;
}

kernel void power_of_two(global int *hits, int bits) {
    int i = get_global_id(0);
    if (i < 1 << bits) hits[i]++;
}

kernel void in_parts(global int *hits, int n, int part, int most) {
    int i = get_global_id(0) * 2;
    if (i > n / part) return;
    if (i >= most) return;
    hits[i]++;
}

kernel void after_pivot(global int *hits, int pivot, int n) {
    int i = get_global_id(0) + (pivot + 1);
    if (i < n) hits[i]++;
}

kernel void only_at(global int *hits, int at) {
    int i = get_global_id(0);
    if (i == at) hits[i]++;
}

kernel void either_length(global int *hits, int first, int n, int m) {
    int i = get_global_id(0);
    if (first) {
        if (i < n) hits[i]++;
    } else if (i < m) {
        hits[i]++;
    }
}

typedef struct __attribute__((packed)) {
    char tag;
    int2 size;
} region;

kernel void over_fields(global int *hits, region r, ushort8 shape) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < r.size.y && y < shape.s5) hits[y * r.size.y + x]++;
}

kernel void over_image(global int *hits, read_only image2d_t image) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    if (any(p >= get_image_dim(image))) return;
    hits[p.y * get_image_width(image) + p.x]++;
}

kernel void over_layers(global int *hits, read_only image1d_array_t image) {
    int i = get_global_id(0);
    if (i < get_image_array_size(image)) hits[i]++;
}

kernel void optionally_biased(int n,
#ifdef BIAS
                              global const int *bias,
#endif
                              global int *hits) {
    int i = get_global_id(0);
    if (i < n) hits[i]++;
}

// It reads before its guard, so extra work-items would read past the end.
kernel void reading_first(global int *hits, int n) {
    int i = get_global_id(0), old = hits[i];
    if (i < n) hits[i] = old + 1;
}
