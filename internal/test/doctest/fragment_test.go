package doctest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"strings"
)

// names maps a name to what it stands for.
type names map[string]types.Object

func (n names) add(scope *types.Scope) {
	for _, name := range scope.Names() {
		n[name] = scope.Lookup(name)
	}
}

// A library holds the packages that blocks may import.
type library map[string]*types.Package

func (l library) Import(path string) (*types.Package, error) {
	if l[path] == nil {
		return nil, fmt.Errorf("no package %s", path)
	}
	return l[path], nil
}

// A pageChecker checks the go blocks of one page, in order.
type pageChecker struct {
	fset     *token.FileSet
	library  library
	bindings *types.Package
	visible  names // to the next fragment
}

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	leftUnused    = regexp.MustCompile(`declared and not used|imported (as \w+ )?and not used`)
)

// parseBlock returns a block as a file. A fragment's statements are in its last function.
func parseBlock(fset *token.FileSet, pageName string, b block) (file *ast.File, fragment bool, err error) {
	parse := func(text string) (*ast.File, error) {
		return parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
	}
	at := func(offset int) string { return fmt.Sprintf("\n//line %s:%d:1\n", pageName, b.line+offset) }
	if packageClause.MatchString(b.text) {
		file, err = parse(at(0) + b.text)
		return file, false, err
	}
	// As few lines as will parse are taken for declarations.
	var first error
	lines := strings.SplitAfter(b.text, "\n")
	for i := range lines {
		file, err := parse("package page" + at(0) + strings.Join(lines[:i], "") +
			"\nfunc _() (_ error) {" + at(i) + strings.Join(lines[i:], "") + "\npanic(0) }")
		if err == nil {
			return file, true, nil
		}
		if i == 0 {
			first = err
		}
	}
	return nil, true, first
}

func (c *pageChecker) check(file *ast.File, fragment bool) (faults []error) {
	generated := names{}
	generated.add(c.bindings.Scope())
	given := generated
	if fragment {
		given = c.visible
	}
	// Every block has the path of the bindings, so that unexported names work.
	pkg := types.NewPackage(c.bindings.Path(), file.Name.Name)
	declared := c.declares(file)
	for name, object := range given {
		if imported, ok := object.(*types.PkgName); ok {
			object = types.NewPkgName(token.NoPos, pkg, name, imported.Imported())
		}
		if declared[name] == nil {
			pkg.Scope().Insert(object)
		}
	}
	config := &types.Config{Importer: c.library, Error: func(err error) {
		if !fragment || !leftUnused.MatchString(err.Error()) {
			faults = append(faults, err)
		}
	}}
	bodiless := map[string]bool{}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body == nil && f.Recv == nil && fragment {
			bodiless[f.Name.Name] = true
			f.Body = &ast.BlockStmt{List: []ast.Stmt{&ast.ForStmt{Body: &ast.BlockStmt{}}}}
		}
	}
	info := &types.Info{Scopes: map[ast.Node]*types.Scope{}}
	_ = types.NewChecker(config, c.fset, pkg, info).Files([]*ast.File{file}) // config.Error has seen it

	own := names{}
	for name := range declared {
		if object := pkg.Scope().Lookup(name); object != nil {
			own[name] = object
		}
	}
	if fragment {
		own.add(info.Scopes[file])
		own.add(info.Scopes[file.Decls[len(file.Decls)-1].(*ast.FuncDecl).Type])
	}
	for name, object := range own {
		actual := generated[name]
		if bodiless[name] {
			actual = c.visible[name]
		}
		if actual == nil && !bodiless[name] {
			continue
		}
		if describe(object) != describe(actual) {
			faults = append(faults, fmt.Errorf("%s: %s is shown as %s, but is %s", c.fset.Position(object.Pos()), name, describe(object), describe(actual)))
		}
		delete(own, name)
	}
	if fragment {
		maps.Copy(c.visible, own)
	}
	return faults
}

// declares returns the names that a file declares or imports, outside functions.
func (c *pageChecker) declares(file *ast.File) names {
	info := &types.Info{Scopes: map[ast.Node]*types.Scope{}}
	config := &types.Config{Importer: c.library, IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := config.Check("", c.fset, []*ast.File{file}, info) // it lacks the given names, so errors mean nothing
	declared := names{}
	declared.add(pkg.Scope())
	declared.add(info.Scopes[file])
	return declared
}

func describe(object types.Object) string {
	if object == nil {
		return "not generated"
	}
	return strings.ReplaceAll(types.TypeString(object.Type().Underlying(), (*types.Package).Name), "page.", "")
}
