package goname

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
)

// Qualified is the name of a Go type or constant.
type Qualified struct {
	// Path is the import path of its package. It is empty for the package of the bindings.
	Path  string
	Ident string
}

// importPath matches a package's path, and none of the go command's flags, patterns or folders.
var importPath = regexp.MustCompile(`^\w[\w~+-]*(?:[./][\w~+-]+)*$`)

// ParseQualified reads "example.com/geo.Point" or "Point".
func ParseQualified(text string) (Qualified, error) {
	dot := strings.LastIndexByte(text, '.')
	name := Qualified{Path: text[:max(dot, 0)], Ident: text[dot+1:]}
	switch {
	case strings.Contains(text, "["):
		return name, fmt.Errorf("leave the type argument out of %s, since it follows from the OpenCL C type", text)
	case !token.IsIdentifier(name.Ident) || dot >= 0 && !importPath.MatchString(name.Path):
		return name, fmt.Errorf("%q is neither a Go identifier nor an import path and a type, as in example.com/geo.Point", text)
	}
	return name, nil
}

// String undoes [ParseQualified].
func (n Qualified) String() string {
	if n.Path == "" {
		return n.Ident
	}
	return n.Path + "." + n.Ident
}
