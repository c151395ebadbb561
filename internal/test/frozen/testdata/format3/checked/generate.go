// Package checked has binaries of format 3, and no source. They were made with these commands,
// in a copy of this folder at /tmp/checked, since drivers write that name into a binary:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10 and an H100)
//	clbindgen compile -spirv -binaries binaries shipped.cl
package checked

//go:generate go tool clbindgen -binaries binaries -no-source shipped.cl
