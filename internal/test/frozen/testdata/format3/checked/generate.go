// Package checked has binaries of format 3, and no source. They were made with these commands,
// in a copy of this folder at /tmp/checked, and with POCL_CACHE_DIR=/tmp/checked/cache, since
// drivers write those folders' names into a binary:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10, PoCL 3.1 and an H100)
//	clbindgen compile -spirv -binaries binaries shipped.cl
package checked

//go:generate go tool clbindgen -binaries binaries -no-source shipped.cl
