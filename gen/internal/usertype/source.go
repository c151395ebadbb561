package usertype

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
)

// A Reader reads the package of the bindings, and those that it can import.
type Reader struct {
	dir   string
	files []string
	// isExternalTest is set if the bindings are for the package of tests whose name ends in _test.
	isExternalTest bool

	positions *token.FileSet
	// packages holds what has been read, by import path. The bindings' own has the empty one.
	packages map[string]*source
}

// NewReader returns a Reader for bindings in dir, which need not exist. files names those
// that the user has written for their package. It opens nothing until it is used.
func NewReader(dir string, files []string, isExternalTest bool) *Reader {
	return &Reader{dir: dir, files: files, isExternalTest: isExternalTest, positions: token.NewFileSet(), packages: map[string]*source{}}
}

// A source is the syntax of one package.
type source struct {
	path, name string
	// err says why the package cannot be read.
	err error
	// decls holds the declarations of types and constants, by each name that they declare.
	decls map[string]declaration
	// constantsOf lists, by the name of a type, the constants that are declared with it.
	constantsOf map[string][]string
}

// A declaration is one of a type, or of a group of constants.
type declaration struct {
	*ast.GenDecl
	file *ast.File
}

// Declares reports whether the user has declared a type of that name in the bindings' package.
func (r *Reader) Declares(name string) bool {
	d, ok := r.load("").decls[name]
	return ok && d.Tok == token.TYPE
}

func (r *Reader) load(path string) *source {
	if r.packages[path] == nil {
		r.packages[path] = r.read(path)
	}
	return r.packages[path]
}

func (r *Reader) read(path string) *source {
	if path == "" {
		return r.parse(&source{}, r.dir, r.files)
	}
	found, err := r.list(path)
	switch {
	case err != nil:
		return &source{path: path, err: fmt.Errorf("cannot find package %s: %w", path, err)}
	case isSameFolder(found.Dir, r.dir) && !r.isExternalTest:
		return r.load("")
	}
	return r.parse(&source{path: path, name: found.Name}, found.Dir, slices.Concat(found.GoFiles, found.CgoFiles, found.IgnoredGoFiles))
}

func isSameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// A listing is what the go command says of a package.
type listing struct {
	Dir, Name                         string
	GoFiles, CgoFiles, IgnoredGoFiles []string
	Error                             struct{ Err string }
}

// list asks the go command where a package is. That compiles nothing.
func (r *Reader) list(path string) (*listing, error) {
	cmd := exec.Command("go", "list", "-e", "-find", "-json=Dir,Name,GoFiles,CgoFiles,IgnoredGoFiles,Error", "--", path)
	cmd.Dir = nearestFolder(r.dir)
	out, err := cmd.Output()
	if failure := new(exec.ExitError); errors.As(err, &failure) {
		return nil, errors.New(string(bytes.TrimSpace(failure.Stderr)))
	} else if err != nil {
		return nil, err
	}
	var found listing
	if err := json.Unmarshal(out, &found); err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	if found.Dir == "" {
		return nil, errors.New(strings.Join(strings.Fields(found.Error.Err), " "))
	}
	return &found, nil
}

// nearestFolder returns dir or, while it is yet to be made, the nearest folder above it.
func nearestFolder(dir string) string {
	if _, err := os.Stat(dir); err != nil && filepath.Dir(dir) != dir {
		return nearestFolder(filepath.Dir(dir))
	}
	return dir
}

// parse adds the declarations in some files to s. A file that needs build tags, or is for
// another system, counts only for the names that no other file declares.
func (r *Reader) parse(s *source, dir string, names []string) *source {
	s.decls, s.constantsOf = map[string]declaration{}, map[string][]string{}
	var built, others []string
	for _, name := range names {
		if isBuilt, _ := build.Default.MatchFile(dir, name); isBuilt {
			built = append(built, name)
		} else if s.path == "" || !gopkg.IsTest(name) {
			others = append(others, name)
		}
	}
	for _, name := range slices.Concat(built, others) {
		// Syntax errors are the compiler's to report; what parsed is enough.
		file, err := parser.ParseFile(r.positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if file == nil {
			return &source{path: s.path, err: err}
		}
		if s.name == "" {
			s.name = file.Name.Name
		}
		if file.Name.Name == s.name {
			s.addFile(file)
		}
	}
	return s
}

func (s *source) addFile(file *ast.File) {
	for _, d := range file.Decls {
		group, ok := d.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				s.add(spec.Name, declaration{&ast.GenDecl{Tok: token.TYPE, Specs: []ast.Spec{spec}}, file})
			case *ast.ValueSpec:
				if group.Tok == token.CONST { // The group stays whole, for iota.
					s.addConstants(spec, declaration{group, file})
				}
			}
		}
	}
}

func (s *source) addConstants(spec *ast.ValueSpec, d declaration) {
	for _, name := range spec.Names {
		s.add(name, d)
		if typ, ok := spec.Type.(*ast.Ident); ok {
			s.constantsOf[typ.Name] = append(s.constantsOf[typ.Name], name.Name)
		}
	}
}

func (s *source) add(name *ast.Ident, d declaration) {
	if _, isDeclared := s.decls[name.Name]; !isDeclared {
		s.decls[name.Name] = d
	}
}
