// Package fakecl gives tests an OpenCL library that stands in front of the
// real one. It counts the caller's references, fails a chosen call, and can
// add features that the driver lacks. It is written in C, and built with cc.
package fakecl
