void store(global int *p, int i) {
    p[i] = 1;
}
