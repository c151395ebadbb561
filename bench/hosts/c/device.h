// What the benchmarks' C hosts share: failing, and finding a device.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

// CHECK ends the process unless its argument is zero.
#define CHECK(call) check(call, __FILE__, __LINE__, #call)

static void check(long status, const char *file, int line, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "%s:%d: %s is %ld\n", file, line, call, status);
    exit(1);
}

// find_device returns the device that rt.Devices has at an index, and prints a
// line with that index and the device's name.
static cl_device_id find_device(cl_uint index) {
    cl_platform_id platforms[16];
    cl_device_id devices[256];
    cl_uint platform_count, total = 0, found;
    CHECK(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < 16 && total < 256; p++)
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 256 - total, devices + total, &found) == CL_SUCCESS) total += found;
    CHECK(index >= total || index >= 256);

    char name[1024];
    CHECK(clGetDeviceInfo(devices[index], CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("%u %s\n", index, name);
    return devices[index];
}
