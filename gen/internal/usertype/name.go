// Package usertype reads a Go type that the user has written, and compares its layout with
// that of the OpenCL C type which it is to stand for.
//
// It reads only the declarations that the type needs, so no package has to compile.
package usertype

import "github.com/clbindgen/clbindgen/internal/goname"

// Name is the name of a Go type or constant.
type Name = goname.Qualified
