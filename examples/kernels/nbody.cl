#include "group.h"

typedef struct {
    float3 position, velocity;
    float mass;
} body;

// Gravity is 1, and softening keeps close pairs from flinging each other away.
typedef struct {
    float dt, softening;
} physics;

// It moves every body one step, from now to next.
//clbindgen:require len(next) >= n && len(now) >= n
kernel void advance(global body *next, global const body *now, physics p, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    body b = now[i];
    for (int j = 0; j < n; j++) {
        float3 d = now[j].position - b.position;
        b.velocity += p.dt * now[j].mass * d * pown(rsqrt(dot(d, d) + p.softening), 3);
    }
    b.position += p.dt * b.velocity;
    next[i] = b;
}

// One group adds up the kinetic and potential energy of the bodies. Its size
// must be len(scratch), which must be a power of two.
//clbindgen:global len(scratch)
//clbindgen:require len(bodies) >= n && len(total) >= 1
kernel void energy(global float *total, global const body *bodies, physics p, int n, local float *scratch) {
    float sum = 0;
    for (int i = get_local_id(0); i < n; i += get_local_size(0)) {
        sum += bodies[i].mass * dot(bodies[i].velocity, bodies[i].velocity) / 2;
        for (int j = 0; j < i; j++) {
            float3 d = bodies[j].position - bodies[i].position;
            sum -= bodies[i].mass * bodies[j].mass * rsqrt(dot(d, d) + p.softening);
        }
    }
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0) *total = sum;
}
