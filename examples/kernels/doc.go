// Package kernels holds the examples' OpenCL C files, and the bindings that
// clbindgen generates for them. They are committed, so that building the
// examples takes only Go.
package kernels

//go:generate go tool clbindgen vecadd.cl reduce.cl filter.cl mandelbrot.cl
//go:generate go tool clbindgen -type body=github.com/clbindgen/clbindgen/examples/nbody/space.Body nbody.cl
//go:generate go tool clbindgen -variant F32 -DT=float -variant F64 -DT=double matmul.cl
//go:generate go tool clbindgen -generic -variant F32 -DT=float -variant F64 -DT=double wave.cl
