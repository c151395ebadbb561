// Correct kernels that Oclgrind would report if it were left to itself, or easily might.
// Each runs in two groups of four, and has 1,024 bytes in each buffer.

kernel void copy(global int *out, global const int *in) {
    for (int i = get_global_id(0); i < 256; i += get_global_size(0)) out[i] = in[i];
}

kernel void gather(global int *out, global const int *in) {
    out[get_global_id(0)] = in[in[get_global_id(0)] & 255];
}

kernel void same_flag(global int *out, global const int *in) { out[0] = 1; }

kernel void histogram(global int *out, global const int *in) {
    local int bins[4];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)] & 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[get_local_id(0)];
}

kernel void vectors_of_three(global float3 *out, global const float *in) {
    int i = get_global_id(0);
    float3 v;
    v.x = in[i];
    v.yz = (float2)(1, 2);
    out[i] = normalize(cross(v, vload3(i, in)) + 1);
    out[i].y += length(out[i]);
    if (out[i].z > 0) out[i + 8] = v;
}

typedef struct { char tag; float3 position; short mass; } body;

body make_body(float x) {
    body b;
    b.tag = 1;
    b.position = x;
    b.mass = 2;
    return b;
}

kernel void padded_struct(global body *out, global const float *in) {
    out[get_global_id(0)] = make_body(in[0]);
}

kernel void unused_halo(global int *out, global const int *in) {
    local int tile[8], shifted[8];
    int i = get_local_id(0);
    tile[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    shifted[i] = tile[i + 1];
    if (i < 3) out[get_global_id(0)] = shifted[i];
}

kernel void lanes(global float4 *out, constant float *in) {
    float4 v;
    v.lo = (float2)(in[0], in[1]);
    v.hi = v.yx;
    float whole;
    v.w = modf(v.w, &whole);
    out[get_global_id(0)] = select(v, v.wzyx + whole, v > 0);
}

kernel void copies_in_background(global int *out, global const int *in) {
    local int tile[4];
    event_t e = async_work_group_copy(tile, in + 4 * get_group_id(0), 4, 0);
    wait_group_events(1, &e);
    out[get_global_id(0)] = min(tile[3 - get_local_id(0)], 5) / (in[0] | 1);
}
