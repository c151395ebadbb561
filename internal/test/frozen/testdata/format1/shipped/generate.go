// Package shipped has a program without source, and binaries of format 1 that record no types.
// They were made with:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10)
//	clbindgen compile -spirv -binaries binaries shipped.cl
//
// points.cl gives the released bindings a file of shared types.
package shipped

//go:generate go tool clbindgen -binaries binaries -no-source shipped.cl
//go:generate go tool clbindgen points.cl
