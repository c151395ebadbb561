// Both work-items write the same element, and then neither leaves the loop.
kernel void spin(global int *out) {
    volatile local int turn;
    turn = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (turn >= 0) barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = 1;
}
