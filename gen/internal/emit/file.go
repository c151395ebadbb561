package emit

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	goparser "go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
)

const (
	rtPath     = "github.com/clbindgen/clbindgen/rt"
	specPath   = rtPath + "/spec"
	sourcePath = rtPath + "/source"
)

// importPaths lists the packages that generated code may name.
var importPaths = []string{rtPath, sourcePath, specPath, "math", "structs", "unsafe"}

// A file is a run of declarations under construction.
type file struct {
	code     *jen.File
	pkg      *goPackage
	verbatim *verbatim
}

func newFile(pkg *goPackage) file {
	code := jen.NewFile(pkg.name)
	code.NoFormat = true // It is formatted once, when its fragments are joined.
	for _, importPath := range importPaths {
		code.ImportAlias(importPath, pkg.importName(importPath))
	}
	for importPath, name := range pkg.importNames {
		code.ImportAlias(importPath, name)
	}
	return file{code, pkg, &verbatim{}}
}

// add appends a declaration, with a doc comment unless that is empty.
func (f file) add(doc string, decl jen.Code) {
	f.code.Line()
	if doc != "" {
		f.code.Comment(docComment(doc))
	}
	f.code.Add(decl)
}

// A fragment is the text of some declarations, with the imports that they need.
// The file of shared types is joined from fragments that different runs wrote.
type fragment struct {
	text    []byte
	imports map[string]string // from name to path
}

// fragment returns the file's declarations.
func (f file) fragment() (fragment, error) {
	var text bytes.Buffer
	if err := f.code.Render(&text); err != nil {
		return fragment{}, err
	}
	syntax, err := goparser.ParseFile(token.NewFileSet(), "", text.Bytes(), goparser.ImportsOnly)
	if err != nil {
		return fragment{}, invalidGo(err)
	}
	imports, end := readImports(syntax)
	return fragment{text.Bytes()[end:], imports}, nil
}

// readImports returns a file's imports by name, and the offset at which they end.
func readImports(syntax *ast.File) (imports map[string]string, end int) {
	imports = map[string]string{}
	for _, i := range syntax.Imports {
		importPath, _ := strconv.Unquote(i.Path.Value)
		if i.Name != nil {
			imports[i.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	last := syntax.Name.End()
	for _, d := range syntax.Decls {
		if d, ok := d.(*ast.GenDecl); ok && d.Tok == token.IMPORT {
			last = d.End()
		}
	}
	return imports, int(last - syntax.FileStart)
}

// join returns a formatted Go file.
func join(header *gopkg.Generated, fragments ...fragment) ([]byte, error) {
	imports := map[string]string{}
	for _, f := range fragments {
		maps.Copy(imports, f.imports)
	}
	text := bytes.NewBufferString(header.Header())
	if len(imports) > 0 {
		if err := importBlock(imports).Render(text); err != nil {
			return nil, invalidGo(err)
		}
	}
	for _, f := range fragments {
		text.WriteByte('\n')
		text.Write(f.text)
	}
	formatted, err := format.Source(text.Bytes())
	if err != nil {
		return nil, invalidGo(err)
	}
	return formatted, nil
}

// importBlock imports the standard library and then, after a blank line, the rest.
func importBlock(imports map[string]string) *jen.Statement {
	var standard, others []jen.Code
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		importPath := imports[name]
		line := jen.Lit(importPath)
		if name != path.Base(importPath) {
			line = jen.Id(name).Lit(importPath)
		}
		if strings.Contains(importPath, ".") {
			others = append(others, line)
		} else {
			standard = append(standard, line)
		}
	}
	return jen.Id("import").Defs(slices.Concat(standard, []jen.Code{jen.Empty()}, others)...)
}

func invalidGo(err error) error {
	return fmt.Errorf("generated Go does not parse, which is a bug in clbindgen: %w", err)
}
