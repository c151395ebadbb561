// Package clc is the front end for OpenCL C. It reads declarations into a model of the
// kernels and the types that they take, and function bodies into typed trees. It has its
// own preprocessor, and needs no compiler or device.
//
// Types are laid out for a 64-bit little-endian device. A [Snapshot] carries
// checks that make a device's compiler refuse the program if it disagrees.
package clc

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/access"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// Config says how to read a program. The zero value is ready to use.
type Config struct {
	// IncludeDirs lists the folders given with -I, in order.
	IncludeDirs []string
	// Preludes lists the files given with -include, read before the others.
	// Each is looked for in the working directory, then in IncludeDirs.
	Preludes []string
	// Options holds one compiler option per element, in command-line order:
	// "-DNAME", "-DNAME=VALUE", "-UNAME" or "-cl-...". Values are not quoted.
	Options []string
}

// Program is a parsed OpenCL program. Treat it as read-only. Its methods are
// not safe for concurrent use.
type Program struct {
	// Kernels lists the kernel definitions in source order, with those of
	// included files.
	Kernels []*Kernel
	// Directives lists the directives that are above no kernel.
	Directives []Directive

	parser    *parser
	functions map[*Kernel]*function
	// omitted lists the kernels that [Program.Without] has taken out.
	omitted []*function
	// These are made by the first call of Accesses.
	analyzer *access.Analyzer
	accesses map[*Kernel]Accesses
}

// Parse reads the files, joined in order, as one program.
//
// A problem in the source, or a file that cannot be read, is an [*Error]. Any
// other error is about cfg. A kernel that cannot be bound is not an error here:
// see [Kernel.Err].
func Parse(cfg Config, files ...string) (*Program, error) {
	return parse(nil, cfg, files)
}

// ParseFS is [Parse] for files in fsys, whose root stands for the working directory.
func ParseFS(fsys fs.FS, cfg Config, files ...string) (*Program, error) {
	if fsys == nil {
		return nil, errors.New("no file system to parse from")
	}
	return parse(fsys, cfg, files)
}

// parse reads from fsys, or from the operating system if that is nil.
func parse(fsys fs.FS, cfg Config, files []string) (out *Program, err error) {
	if len(files) == 0 {
		return nil, errors.New("no file to parse")
	}
	set := lex.NewSet()
	failure := lex.Try(func() {
		var u *cpp.Unit
		u, err = cpp.Preprocess(set, cpp.Config{IncludeDirs: cfg.IncludeDirs, Options: cfg.Options, FS: fsys}, cfg.Preludes, files)
		if err == nil {
			out = newParser(u).program()
		}
	})
	if failure != nil {
		return nil, &Error{position(set, failure.Pos), failure.Msg}
	}
	if file := new(cpp.FileError); errors.As(err, &file) {
		return nil, &Error{Pos{File: file.Name}, file.Msg}
	}
	return out, err
}

func (p *parser) program() *Program {
	p.translationUnit()
	out := &Program{parser: p, functions: map[*Kernel]*function{}}
	p.variation = variation.New(p.unit, p.outline)
	for _, f := range p.kernels {
		k := p.describeKernel(f)
		if k.Err == nil {
			k.Guard = p.proveGuard(f)
		}
		out.Kernels, out.functions[k] = append(out.Kernels, k), f
	}
	p.assignDirectives(out)
	return out
}

var errNotParsed = errors.New("the program did not come from Parse")

// Snapshot returns the program as one text, with checks for the kernels and
// constants given and for every type that those kernels take. They must come
// from p, and no kernel may have Err set. A problem in the source is an [*Error].
func (p *Program) Snapshot(kernels []*Kernel, consts []*Const) (*Snapshot, error) {
	if p.parser == nil {
		return nil, errNotParsed
	}
	for _, k := range kernels {
		if p.functions[k] == nil {
			return nil, fmt.Errorf("kernel %s is not from this program", k.Name)
		}
		if k.Err != nil {
			return nil, k.Err
		}
	}
	var out *Snapshot
	if err := lex.Try(func() { out = p.snapshot(kernels, consts) }); err != nil {
		return nil, &Error{p.parser.position(err.Pos), err.Msg}
	}
	return out, nil
}
