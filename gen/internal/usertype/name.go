// Package usertype reads a Go type that the user has written, and compares its layout with
// that of the OpenCL C type which it is to stand for.
//
// It reads only the declarations that the type needs, so no package has to compile.
package usertype

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
)

// Name is the name of a Go type or constant.
type Name struct {
	// Path is the import path of its package. It is empty for the package of the bindings.
	Path  string
	Ident string
}

// importPath matches a package's path, and none of the go command's flags, patterns or folders.
var importPath = regexp.MustCompile(`^\w[\w~+-]*(?:[./][\w~+-]+)*$`)

// ParseName reads "example.com/geo.Point" or "Point".
func ParseName(text string) (Name, error) {
	dot := strings.LastIndexByte(text, '.')
	name := Name{Path: text[:max(dot, 0)], Ident: text[dot+1:]}
	switch {
	case strings.Contains(text, "["):
		return name, fmt.Errorf("leave the type argument out of %s, since it follows from the OpenCL C type", text)
	case !token.IsIdentifier(name.Ident) || dot >= 0 && !importPath.MatchString(name.Path):
		return name, fmt.Errorf("%q is neither a Go identifier nor an import path and a type, as in example.com/geo.Point", text)
	}
	return name, nil
}

// String undoes [ParseName].
func (n Name) String() string {
	if n.Path == "" {
		return n.Ident
	}
	return n.Path + "." + n.Ident
}
