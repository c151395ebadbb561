// Kernels that compare each point with many others.

// nbody computes each body's acceleration. A body is a position, with its mass in w.
kernel void nbody(global float4 *acceleration, global const float4 *bodies, float softening, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    float3 sum = 0;
    for (int j = 0; j < n; j++) {
        float3 d = bodies[j].xyz - bodies[i].xyz;
        float inverse = rsqrt(dot(d, d) + softening);
        sum += d * (bodies[j].w * inverse * inverse * inverse);
    }
    acceleration[i] = (float4)(sum, 0);
}

// nearest_center finds the center that is closest to each point, as a step of k-means does.
kernel void nearest_center(global int *nearest, global const float *points, global const float *centers, int n, int k, int dims) {
    int i = get_global_id(0);
    if (i >= n) return;
    int best = 0;
    float least = INFINITY;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int d = 0; d < dims; d++) {
            float step = points[i * dims + d] - centers[c * dims + d];
            distance += step * step;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    nearest[i] = best;
}
