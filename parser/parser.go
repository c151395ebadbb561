// Package parser reads OpenCL C and describes its kernels and the types that
// they take. It has its own preprocessor, and needs no compiler or device.
//
// Types are laid out for a 64-bit little-endian device.
package parser

import (
	"errors"
	"io/fs"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// Config says how to read a program: IncludeDirs and Preludes list what -I and -include
// give, and Options holds one "-DNAME=VALUE", "-UNAME" or "-cl-..." for each element.
// The zero value is ready to use.
type Config = clc.Config

// Program is a parsed OpenCL program. Treat it as read-only. Its methods are
// not safe for concurrent use.
type Program struct {
	// Kernels lists the kernel definitions in source order, with those of
	// included files.
	Kernels []*Kernel
	// Directives lists the directives that are above no kernel.
	Directives []Directive

	parsed *clc.Program
}

// Parse reads the files, joined in order, as one program.
//
// A problem in the source, or a file that cannot be read, is an [*Error]. Any
// other error is about cfg. A kernel that cannot be bound is not an error here:
// its Err says why.
func Parse(cfg Config, files ...string) (*Program, error) {
	return publish(clc.Parse(cfg, files...))
}

// ParseFS is [Parse] for files in fsys, whose root stands for the working directory.
func ParseFS(fsys fs.FS, cfg Config, files ...string) (*Program, error) {
	return publish(clc.ParseFS(fsys, cfg, files...))
}

func publish(parsed *clc.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	return &Program{Kernels: parsed.Kernels, Directives: parsed.Directives, parsed: parsed}, nil
}

// Const evaluates an object-like macro, as it stands at the end of the program,
// or an enumerator.
func (p *Program) Const(name string) (*Const, error) {
	if p.parsed == nil {
		return nil, errors.New("the program did not come from Parse")
	}
	return p.parsed.Const(name)
}
