// It is the work of a small request.
kernel void scale(global float *x, global const float *weights, int n) {
    int i = get_global_id(0);
    if (i < n) x[i] *= weights[i];
}

// It keeps the device busy for as long as the rounds take.
kernel void spin(global float *x, int rounds, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float value = x[i];
    for (int k = 0; k < rounds; k++) value = value * value + 0.1f;
    x[i] = value;
}
