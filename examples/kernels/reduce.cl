#include "group.h"

// Each group writes the sum of its share of x. The caller chooses how many
// groups there are, so the Go function takes an rt.Launch.
//clbindgen:require n >= 0 && len(x) >= n
kernel void partial_sums(global float *sums, global const float *x, int n, local float *scratch) {
    float sum = 0;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) sum += x[i];
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}
