#pragma once

// Returns the sum of every work-item's value. The group's size must be a power
// of two, and scratch must have an element for each work-item.
float group_sum(float value, local float *scratch) {
    size_t me = get_local_id(0);
    scratch[me] = value;
    for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach) scratch[me] += scratch[me + reach];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return scratch[0];
}
