// It takes the surface of a pond one step in time, from its heights now and one
// step before. speed gives the speed of waves at each point, as a fraction of that
// in open water. Without it, the whole pond is open water. The banks stay at rest.
//clbindgen:optional speed
kernel void propagate(global T *next, global const T *now, global const T *before,
                      global const T *speed, T courant, int width, int height) {
    for (int i = get_global_id(0); i < width * height; i += get_global_size(0)) {
        int x = i % width, y = i / width;
        if (x == 0 || y == 0 || x == width - 1 || y == height - 1) {
            next[i] = 0;
        } else {
            T c = speed ? courant * speed[i] : courant;
            T curvature = now[i - 1] + now[i + 1] + now[i - width] + now[i + width] - 4 * now[i];
            next[i] = 2 * now[i] - before[i] + c * c * curvature;
        }
    }
}

// Each group writes the largest magnitude in its share of x. A group may have any
// size, and needs an element of scratch for each work-item.
kernel void partial_peaks(global T *peaks, global const T *x, int n, local T *scratch) {
    T peak = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) peak = fmax(peak, fabs(x[i]));

    int me = get_local_id(0), size = get_local_size(0);
    scratch[me] = peak;
    for (int reach = 1; reach < size; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me % (2 * reach) == 0 && me + reach < size) scratch[me] = fmax(scratch[me], scratch[me + reach]);
    }
    if (me == 0) peaks[get_group_id(0)] = scratch[0];
}
