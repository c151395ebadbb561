// Package tuned has tuned macros, a file of choices of format 1, and binaries of formats 1
// and 2 for those choices. The binaries were made with:
//
//	clbindgen compile -binaries binaries -tuned tuned.json features.cl             (on Oclgrind 21.10)
//	clbindgen compile -binaries binaries -tuned tuned.json -arch 80 features.cl    (on an H100, driver 580)
package tuned

//go:generate go tool clbindgen -binaries binaries -tuned tuned.json features.cl
