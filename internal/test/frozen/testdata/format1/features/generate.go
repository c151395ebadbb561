// Package features has a kernel for each kind of parameter and directive of release baa9bc7.
package features

//go:generate go tool clbindgen -variant F32 -DREAL=float -variant F64 -DREAL=double features.cl
