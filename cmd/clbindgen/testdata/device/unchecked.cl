//clbindgen:unchecked
kernel void second_element(global float *a) { a[1] = 2; }
