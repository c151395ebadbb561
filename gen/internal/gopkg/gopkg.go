// Package gopkg reads the folder that bindings are written into: the names it
// declares, its go:generate lines, and the files that clbindgen left there.
//
// The folder need not compile. Nothing here runs the go command, which alone
// would take longer than generating does.
package gopkg

import (
	"bufio"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Folder is the Go files of one folder, for every operating system.
type Folder struct {
	// Generated lists the files that clbindgen wrote, and Files the others.
	Generated []*Generated
	Files     []*File
}

// File is a Go file that clbindgen did not write.
type File struct {
	// Name is the file's name within its folder.
	Name string
	// Package is empty if the file is ignored or has no package clause.
	Package string
	// Idents lists its package-level names.
	Idents []Ident
	// Directives lists its go:generate lines that mention clbindgen.
	Directives []Directive
}

// Ident is a package-level name.
type Ident struct {
	Name string
	Pos  token.Position
}

// Read reads dir. A folder that does not exist is empty.
func Read(dir string) (*Folder, error) { return readFolder(dir, true) }

// Skim is a faster Read that leaves out every file's Idents and Launchers.
func Skim(dir string) (*Folder, error) { return readFolder(dir, false) }

func readFolder(dir string, idents bool) (*Folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	folder := new(Folder)
	r := bufio.NewReaderSize(nil, 8<<10)
	for _, e := range entries {
		if !Compiled(e.Name()) {
			continue
		}
		// A dangling link, or a file that another run has just removed, declares nothing.
		if err := folder.read(dir, e, r, idents); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return folder, nil
}

// Compiled reports whether the go command reads a file of this name as Go.
func Compiled(name string) bool {
	return strings.HasSuffix(name, ".go") && name[0] != '.' && name[0] != '_'
}

func (f *Folder) read(dir string, entry fs.DirEntry, r *bufio.Reader, idents bool) error {
	path := filepath.Join(dir, entry.Name())
	// Opening a pipe would wait for a writer.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	r.Reset(in)
	if hasBanner(r) {
		g, err := readGenerated(path, r, idents)
		if err != nil {
			return err
		}
		g.Link = entry.Type()&fs.ModeSymlink != 0
		f.Generated = append(f.Generated, g)
		return nil
	}
	text, err := io.ReadAll(r)
	if err == nil {
		f.Files = append(f.Files, parseFile(path, text, idents))
	}
	return err
}

func parseFile(path string, text []byte, idents bool) *File {
	file := &File{Name: filepath.Base(path)}
	fset := token.NewFileSet()
	mode := parser.SkipObjectResolution | parser.ParseComments
	if !idents {
		mode |= parser.PackageClauseOnly
	}
	// Syntax errors are the compiler's to report; what parsed is enough.
	syntax, _ := parser.ParseFile(fset, path, text, mode)
	if syntax == nil || ignored(syntax) {
		return file
	}
	file.Package = syntax.Name.Name
	file.Directives = directives(path, file.Package, text)
	for _, d := range syntax.Decls {
		for _, id := range Declared(d) {
			file.Idents = append(file.Idents, Ident{id.Name, fset.PositionFor(id.Pos(), false)})
		}
	}
	return file
}

// ignored reports a file that is built only under the tag "ignore".
func ignored(f *ast.File) bool {
	for _, group := range f.Comments {
		if group.Pos() > f.Package {
			break
		}
		for _, c := range group.List {
			if expr, err := constraint.Parse(c.Text); err == nil && needsIgnore(expr) {
				return true
			}
		}
	}
	return false
}

func needsIgnore(e constraint.Expr) bool {
	switch e := e.(type) {
	case *constraint.TagExpr:
		return e.Tag == "ignore"
	case *constraint.AndExpr:
		return needsIgnore(e.X) || needsIgnore(e.Y)
	}
	return false
}

// Declared returns the package-level names that d declares.
func Declared(d ast.Decl) []*ast.Ident {
	var names []*ast.Ident
	add := func(ids ...*ast.Ident) {
		for _, id := range ids {
			if id.Name != "_" {
				names = append(names, id)
			}
		}
	}
	switch d := d.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			add(d.Name)
		}
	case *ast.GenDecl:
		for _, s := range d.Specs {
			switch s := s.(type) {
			case *ast.TypeSpec:
				add(s.Name)
			case *ast.ValueSpec:
				add(s.Names...)
			}
		}
	}
	return names
}

// Package returns the name of the folder's package, or "" if no file gives one.
// The user's own files count first, so that bindings follow a renamed package.
func (f *Folder) Package() string {
	for _, file := range f.Files {
		if file.Package != "" && !IsTest(file.Name) {
			return file.Package
		}
	}
	for _, g := range f.Generated {
		if g.Package != "" && !IsTest(g.Name) {
			return g.Package
		}
	}
	for _, file := range f.Files {
		if file.Package != "" {
			return strings.TrimSuffix(file.Package, "_test")
		}
	}
	return ""
}

// Directives lists the folder's go:generate lines that mention clbindgen, by the
// names of their files.
func (f *Folder) Directives() []Directive {
	var all []Directive
	for _, file := range f.Files {
		all = append(all, file.Directives...)
	}
	return all
}

// IsTest reports whether a file of this name is compiled only for tests.
func IsTest(name string) bool { return strings.HasSuffix(name, "_test.go") }
