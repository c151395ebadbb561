// Package v2generic is generated code of format 2, with generic functions and structs,
// optional buffers, rounded sizes and conditions on a launch's plan. Never change it.
// It was made with:
//
//	clbindgen -generic -variant F32 -DREAL=float -variant F64 -DREAL=double features.cl
package v2generic
