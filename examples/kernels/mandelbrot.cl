// Without fused operations, every device gives the same picture.
#pragma OPENCL FP_CONTRACT OFF

//clbindgen:const MAX_STEPS
#define MAX_STEPS 500

// For some rows of a picture, from top, it counts the steps that each point of
// the plane takes to leave the circle of radius 2.
//clbindgen:require len(steps) >= width * rows
kernel void mandelbrot(global ushort *steps, float2 corner, float pitch, int top, int width, int rows) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= rows) return;
    float2 c = corner + pitch * (float2)(x, top + y), z = 0;
    int n = 0;
    for (; n < MAX_STEPS && z.x * z.x + z.y * z.y <= 4; n++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    steps[y * width + x] = n;
}
