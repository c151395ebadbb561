// Package v2tuned is generated code of format 2 with tuned macros and choices, the file
// of format 1 that those came from, and binaries of formats 1 and 2. Never change it.
// It was made with:
//
//	clbindgen compile -binaries binaries -tuned tuned.json features.cl             (on Oclgrind 21.10)
//	clbindgen compile -binaries binaries -tuned tuned.json -arch 80 features.cl    (on an H100, driver 580)
//	clbindgen -binaries binaries -tuned tuned.json features.cl
package v2tuned
