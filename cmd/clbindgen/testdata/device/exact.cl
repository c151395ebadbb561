// With REPORT, the kernel writes its work size. Without it, nothing shows that it could.
#ifdef REPORT
int report(int x) { return get_global_size(0); }
#else
#define report(x) (x)
#endif

kernel void reporting(global int *out, int n) {
    int i = get_global_id(0);
    if (i < n) out[i] = report(1);
}
