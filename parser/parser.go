// Package parser reads OpenCL C and describes its kernels and the types that
// they take. It has its own preprocessor, and needs no compiler or device.
//
// Types are laid out for a 64-bit little-endian device. A [Snapshot] carries
// checks that make a device's compiler refuse the program if it disagrees.
package parser

import "errors"

// Config says how to read a program. The zero value is ready to use.
type Config struct {
	// Dir is the folder that relative paths start from. Empty means the
	// working directory.
	Dir string
	// IncludeDirs lists the folders given with -I, in order.
	IncludeDirs []string
	// Preludes lists the files given with -include, read before the others.
	// Each is looked for in Dir, then in IncludeDirs.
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
}

// Parse reads the files, joined in order, as one program.
//
// A fault in the source, or a file that cannot be read, is an [*Error]. Any
// other error is a fault in cfg. A kernel that cannot be bound is not an error
// here: see [Kernel.Err].
func Parse(cfg Config, files ...string) (*Program, error) {
	_, _ = cfg, files
	return nil, errors.ErrUnsupported
}

// Const evaluates an object-like macro, as it stands at the end of the program,
// or an enumerator. The error has no position, since the caller knows who asked.
func (p *Program) Const(name string) (*Const, error) {
	_ = name
	return nil, errors.ErrUnsupported
}

// Snapshot returns the program as one text, with checks for the kernels and
// constants given and for every type that those kernels take. They must come
// from p, and no kernel may have Err set. A fault in the source is an [*Error].
func (p *Program) Snapshot(kernels []*Kernel, consts []*Const) (*Snapshot, error) {
	_, _ = kernels, consts
	return nil, errors.ErrUnsupported
}
