// Package bounds has kernels whose launches are checked for bounds, in a program with source
// and in one without. The binaries were made with:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10)
//	clbindgen compile -spirv -binaries binaries shipped.cl
package bounds

//go:generate go tool clbindgen -binaries binaries -no-source shipped.cl
//go:generate go tool clbindgen features.cl
