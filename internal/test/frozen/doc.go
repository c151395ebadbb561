// Package frozen tests that what users stored with earlier releases still works.
//
// Each folder below holds what one version of the formats looked like, with the
// kernels that it was made from. Never edit or regenerate those; add a folder
// for a new version. v1 was made with:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10)
//	clbindgen compile -spirv -binaries binaries shipped.cl
//	clbindgen -binaries binaries -no-source shipped.cl
//	clbindgen -variant F32 -DREAL=float -variant F64 -DREAL=double features.cl
//
// v2, in which parameters are adapted, was made with:
//
//	clbindgen compile -binaries binaries shipped.cl         (on Oclgrind 21.10)
//	clbindgen compile -spirv -binaries binaries shipped.cl
//	clbindgen -binaries binaries -no-source shipped.cl
//	clbindgen features.cl
//
// v2bounds, which has accesses and inferred work sizes, was made in the same way, but
// with -infer on the last line.
//
// testdata/app is a user's program as of release baa9bc7, with the binaries that
// clbindgen compile made for it on Oclgrind 21.10. Its bindings are left out, as
// the test generates them with today's tool.
//
// api holds each release's exported names, for scripts/check-api.sh.
package frozen
