// It splits each number in every way that gives two results, as a scalar and in a vector.
kernel void split(global double *out, global const double *in) {
    int i = get_global_id(0), exponent;
    global double *results = out + 14 * i;
    double x = in[i], second;
    results[0] = sincos(x, &second), results[1] = second;
    results[2] = modf(x, &second), results[3] = second;
    results[4] = fract(x, &second), results[5] = second;
    results[6] = frexp(x, &exponent), results[7] = exponent;

    float2 v = (float2)(0, x), seconds;
    int2 exponents;
    results[8] = modf(v, &seconds).y, results[9] = seconds.y;
    results[10] = fract(v, &seconds).y, results[11] = seconds.y;
    results[12] = frexp(v, &exponents).y, results[13] = exponents.y;
}

kernel void quotient(global int *out) {
    int bits;
    remquo(7.0f, 2.0f, &bits);
    out[0] = bits;
}
