typedef struct { short scale; uchar nibbles[2]; } quantized;

//clbindgen:untyped src, dst
//clbindgen:global n
kernel void twice_bytes(global const char *src, global char *dst, int n) {
    int i = get_global_id(0);
    if (i < n) ((global float *)dst)[i] = 2 * ((global const float *)src)[i];
}

// The pattern passes over count_, which is no pointer.
//clbindgen:untyped blocks, *_
//clbindgen:optional *_
//clbindgen:global len(blocks)
//clbindgen:require len(bias_) == 0 || len(bias_) >= len(blocks)
kernel void scales(global int *out, global const quantized *blocks, constant int *bias_, int count_) {
    int i = get_global_id(0);
    out[i] = blocks[i].scale + (bias_ ? bias_[i] : count_);
}
