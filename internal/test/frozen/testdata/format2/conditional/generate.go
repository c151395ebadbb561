// Package conditional has binaries of format 2, of a source with conditions on a device's macros.
// Release 3f0c800 made them with these commands, in a copy of this folder at /tmp/conditional:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10)
//	clbindgen compile -spirv -binaries binaries shipped.cl
package conditional

//go:generate go tool clbindgen -binaries binaries -no-source shipped.cl
