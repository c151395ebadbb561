kernel void join(global float8 *out, global const float4 *in) {
    float8 v;
    v.lo = in[0];
    v.hi = in[1];
    out[get_global_id(0)] = v;
}
