package usertype

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/suggest"
)

// sizes lays Go's types out as on a 64-bit host.
var sizes = types.SizesFor("gc", "amd64")

// An excerpt is the declarations that one type needs, from any packages, with their types
// checked. Leaving the rest out is fast, and keeps its faults from mattering.
type excerpt struct {
	*Reader
	// constants holds the values of those that the bindings declare, by Go name.
	constants map[string]constant.Value
	parts     map[*source]*part
	// generated holds the names that the bindings' package uses and that the user has not
	// declared. Generated files are not read, so that the first run is like any other.
	generated map[*types.TypeName]bool
	// firstError is the first fault in the declarations, which need not affect the type.
	firstError error
}

// A part is one package's share of an excerpt.
type part struct {
	pkg   *types.Package
	names map[string]bool
	// files holds copies of the package's files, with only the imports and declarations needed.
	files     map[*ast.File]*ast.File
	isChecked bool
}

func (r *Reader) newExcerpt(constants map[string]constant.Value) *excerpt {
	return &excerpt{Reader: r, constants: constants, parts: map[*source]*part{}, generated: map[*types.TypeName]bool{}}
}

// lookUp returns a type that the bindings can name. It may be called once.
func (e *excerpt) lookUp(name Name) (*types.TypeName, error) {
	s := e.load(name.Path)
	switch {
	case s.err != nil && !strings.Contains(name.Path, "/"):
		return nil, fmt.Errorf("%w; give its whole import path, as in example.com/%s", s.err, name)
	case s.err != nil:
		return nil, s.err
	case s.path != "" && s.name == "main":
		return nil, fmt.Errorf("package %s is a command, which cannot be imported; move %s, or generate into that package", name.Path, name.Ident)
	case s.decls[name.Ident].GenDecl == nil:
		return nil, fmt.Errorf("package %s declares no type %s%s", name.Path, name.Ident, suggest.Hint(name.Ident, slices.Sorted(maps.Keys(s.decls))))
	case s.path != "" && !token.IsExported(name.Ident):
		return nil, fmt.Errorf("%s is not exported", name)
	}
	e.need(s, name.Ident)
	object, ok := e.check(s).Scope().Lookup(name.Ident).(*types.TypeName)
	if !ok {
		return nil, fmt.Errorf("%s is not a type", name)
	}
	return object, nil
}

func (e *excerpt) partOf(s *source) *part {
	if e.parts[s] == nil {
		e.parts[s] = &part{pkg: types.NewPackage(s.path, s.name), names: map[string]bool{}, files: map[*ast.File]*ast.File{}}
	}
	return e.parts[s]
}

// need adds the declaration of a name to the excerpt, and all that it refers to.
func (e *excerpt) need(s *source, name string) {
	p := e.partOf(s)
	d, isDeclared := s.decls[name]
	if !isDeclared || p.names[name] {
		return
	}
	p.names[name] = true
	if p.files[d.file] == nil {
		p.files[d.file] = &ast.File{Name: d.file.Name, FileStart: d.file.FileStart, FileEnd: d.file.FileEnd}
	}
	if p.add(d.file, d.GenDecl) {
		e.needNamesIn(s, d.file, d.GenDecl)
	}
	for _, constantName := range s.constantsOf[name] {
		e.need(s, constantName)
	}
}

// add adds a declaration to the copy of its file, and reports whether it is new there.
func (p *part) add(file *ast.File, d ast.Decl) bool {
	copied := p.files[file]
	if slices.Contains(copied.Decls, d) {
		return false
	}
	copied.Decls = append(copied.Decls, d)
	return true
}

func (e *excerpt) needNamesIn(s *source, file *ast.File, node ast.Node) {
	ast.Inspect(node, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field: // Its names refer to nothing.
			e.needNamesIn(s, file, n.Type)
			return false
		case *ast.SelectorExpr:
			if qualifier, ok := n.X.(*ast.Ident); ok {
				e.needImported(s, file, qualifier.Name, n.Sel.Name)
				return false
			}
		case *ast.Ident:
			if _, isDeclared := s.decls[n.Name]; isDeclared {
				e.need(s, n.Name)
			} else if types.Universe.Lookup(n.Name) == nil && !e.needImported(s, file, ".", n.Name) && s.path == "" {
				e.declareGenerated(e.partOf(s).pkg, n.Name)
			}
		}
		return true
	})
}

// needImported is need for a name from the package that a file imports as qualifier. It
// reports whether it has found the name.
func (e *excerpt) needImported(s *source, file *ast.File, qualifier, name string) bool {
	// Learning a package's name runs the go command, so the likely paths come first.
	var likely, others []*ast.ImportSpec
	for _, spec := range file.Imports {
		switch {
		case spec.Name != nil && spec.Name.Name == qualifier, spec.Name == nil && qualifier != "." && strings.Contains(spec.Path.Value, qualifier):
			likely = append(likely, spec)
		case spec.Name == nil && qualifier != ".":
			others = append(others, spec)
		}
	}
	for _, spec := range slices.Concat(likely, others) {
		path, err := strconv.Unquote(spec.Path.Value)
		if err != nil || path == "" {
			continue
		}
		imported := e.load(path)
		if imported.err != nil && slices.Contains(likely, spec) {
			e.firstError = cmp.Or(e.firstError, imported.err)
		}
		_, isDeclared := imported.decls[name]
		if (isDeclared || path == "unsafe") && (spec.Name != nil || imported.name == qualifier) {
			e.partOf(s).addImport(file, spec)
			e.need(imported, name)
			return true
		}
	}
	return false
}

func (p *part) addImport(file *ast.File, spec *ast.ImportSpec) {
	if copied := p.files[file]; !slices.Contains(copied.Imports, spec) {
		copied.Imports = append(copied.Imports, spec)
		p.add(file, &ast.GenDecl{Tok: token.IMPORT, Specs: []ast.Spec{spec}})
	}
}

// declareGenerated declares a name that only the bindings can have. As a type it has no
// size, until it is compared with the OpenCL C type that it is generated for.
func (e *excerpt) declareGenerated(pkg *types.Package, name string) {
	if value := e.constants[name]; value != nil && value.Kind() == constant.Int {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[types.UntypedInt], value))
		return
	}
	object := types.NewTypeName(token.NoPos, pkg, name, nil)
	types.NewNamed(object, types.NewStruct(nil, nil), nil)
	pkg.Scope().Insert(object)
	e.generated[object] = true
}

// check works out the types in the excerpt of one package.
func (e *excerpt) check(s *source) *types.Package {
	p := e.partOf(s)
	if p.isChecked {
		return p.pkg
	}
	p.isChecked = true
	config := types.Config{Importer: e, Sizes: sizes, Error: func(err error) { e.firstError = cmp.Or(e.firstError, err) }}
	files := slices.SortedFunc(maps.Values(p.files), func(a, b *ast.File) int { return cmp.Compare(a.FileStart, b.FileStart) })
	_ = types.NewChecker(&config, e.positions, p.pkg, nil).Files(files) // config.Error has had the error.
	return p.pkg
}

// Import implements [types.Importer].
func (e *excerpt) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	pkg := e.check(e.load(path))
	if !pkg.Complete() {
		return nil, errors.New("the imports form a cycle")
	}
	return pkg, nil
}
