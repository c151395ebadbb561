#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// No device's macros change this kernel.
kernel void fill(global int *a, int n) {
    int i = get_global_id(0);
    if (i < n) a[i] = 7;
}

// They change this one's accesses, but not its guard.
kernel void vendor(global int *a, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
#ifdef cl_no_such_extension
    a[i + 1] = 1;
#else
    a[i] = 2;
#endif
}
