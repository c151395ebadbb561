// Package clc is the front end for OpenCL C. It reads declarations into a model of the
// kernels and the types that they take, and function bodies into typed trees. It has its
// own preprocessor, and needs no compiler or device.
//
// Types are laid out for a 64-bit little-endian device. Package analysis works on
// the trees, and package rewrite on the tokens.
package clc

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Config says how to read a program. The zero value is ready to use.
type Config struct {
	// IncludeDirs lists the folders given with -I, in order.
	IncludeDirs []string
	// Preludes lists the files given with -include, read before the others.
	// Each is looked for in the working directory, then in IncludeDirs.
	Preludes []string
	// Options holds one compiler option per element, in command-line order:
	// "-DNAME", "-DNAME=VALUE", "-UNAME", "-cl-...", "-w" or "-Werror". Values are not quoted.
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

	// Parser holds the tokens and declarations, and reads function bodies on request.
	Parser *Parser
	// Omitted lists the kernels that [Program.Without] has taken out.
	Omitted []*Function
	// Exported lists the types that [Program.Exporting] has added. They are checked on the
	// device as if a kernel took them.
	Exported []*TypeNode

	functions map[*Kernel]*Function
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

func (p *Parser) program() *Program {
	p.translationUnit()
	out := &Program{Parser: p, functions: map[*Kernel]*Function{}}
	for _, f := range p.kernels {
		k := p.describeKernel(f)
		if k.Err == nil {
			// A snapshot's checks depend on which built-in types have been named so far, so
			// they must not depend on which bodies an analysis happens to read first.
			p.Body(f)
		}
		out.Kernels, out.functions[k] = append(out.Kernels, k), f
	}
	p.assignDirectives(out)
	return out
}

// Function returns the declarations of a kernel, or nil if it is not one of p.Kernels.
func (p *Program) Function(k *Kernel) *Function { return p.functions[k] }

// Bindable is [Program.Function] for a kernel that must be one of p.Kernels, and have no Err.
func (p *Program) Bindable(k *Kernel) (*Function, error) {
	switch {
	case p.functions[k] == nil:
		return nil, fmt.Errorf("kernel %s is not from this program", k.Name)
	case k.Err != nil:
		return nil, k.Err
	}
	return p.functions[k], nil
}

// Without returns p with some of its kernels, which may have Err set, moved from Kernels to Omitted.
func (p *Program) Without(kernels ...*Kernel) *Program {
	out := *p
	out.functions, out.Omitted = maps.Clone(p.functions), slices.Clone(p.Omitted)
	for _, k := range kernels {
		if f := out.functions[k]; f != nil {
			out.Omitted = append(out.Omitted, f)
			delete(out.functions, k)
		}
	}
	out.Kernels = slices.DeleteFunc(slices.Clone(p.Kernels), func(k *Kernel) bool { return out.functions[k] == nil })
	return &out
}
