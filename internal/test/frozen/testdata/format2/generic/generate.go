// Package generic has generic functions and structs, optional buffers, rounded sizes, and
// conditions on a launch's sizes.
package generic

//go:generate go tool clbindgen -generic -variant F32 -DREAL=float -variant F64 -DREAL=double features.cl
