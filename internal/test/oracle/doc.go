// Package oracle writes random kernels and launches. Its test compares what the
// bounds check says of each launch with what happens on Oclgrind:
//
//   - a launch that fits makes no invalid access;
//   - a launch that breaks makes the very access that the witness names;
//   - a refused read of the parameter src changes what the kernel leaves in sink.
//
// Another test compares a kernel with checks with the plain one:
//
//   - it finds a fault exactly when Oclgrind does, and names one that Oclgrind saw;
//   - it makes no invalid access itself;
//   - a correct launch leaves the same bytes.
//
// A third launches kernels with misaligned pointers as a program would. Whichever build
// runs, it makes no misaligned access, and a launch without an error leaves the same bytes.
//
// The package knows nothing of how the checks work. Its kernels have no undefined
// behaviour but that and leaving a buffer or array, and their loops end.
//
// "make test-oclgrind" runs a fixed set. For more, with Oclgrind as the driver:
//
//	go test -tags oclgrind ./internal/test/oracle -v -timeout 0 -kernels 2000 -seed 1000
package oracle
