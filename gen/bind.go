package gen

import (
	"errors"
	"fmt"
	"go/token"
	"slices"

	"github.com/clbindgen/clbindgen/internal/binfile"
	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A program is a Program with its directives and the rules applied.
type program struct {
	Program
	kernels []*kernel
	consts  []*parser.Const
	spec    spec.Program
	// groupValues holds consts for //clbindgen:group, which cannot wait for Go names.
	groupValues map[string]namedValue

	// The rest is filled in by generator.declare.
	goName, specVar string
	binaryVars      []string
	types           map[*parser.Type]*decl
	decls           []*decl
	values          map[string]namedValue // by name in C and in Go
}

type kernel struct {
	*parser.Kernel
	spec spec.Kernel
	// name is from a directive, or else empty.
	name     string
	args     bool
	global   *exprList
	requires []*exprList

	// The rest is filled in by generator.declare.
	goName, handle string
}

// bind decides what each program binds, and makes its snapshot.
func bind(r *rules, programs []Program) ([]*program, error) {
	errs := slices.Concat(r.names.badNames(), r.types.badNames())
	var bound []*program
	for _, in := range programs {
		switch {
		case in.Model == nil || in.Name == "":
			return nil, errors.New("a program needs a Name and a Model")
		case !token.IsIdentifier("X" + in.Variant):
			return nil, fmt.Errorf("variant %q cannot end a Go name; use letters and digits", in.Variant)
		}
		p := &program{Program: in}
		bound = append(bound, p)
		p.readConsts(r, &errs)
		for _, k := range in.Model.Kernels {
			if k := p.readKernel(r, k, &errs); k != nil {
				p.kernels = append(p.kernels, k)
			}
		}
	}
	errs = slices.Concat(errs, r.skip.unused(), r.args.unused(), r.consts.unused())
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	for _, p := range bound {
		if err := p.describe(r.noSource); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// title names the program at run time and in headers.
func (p *Program) title() string {
	if p.Variant == "" {
		return p.Name
	}
	return p.Name + "_" + p.Variant
}

// suffix is what the program adds to Go names.
func (p *Program) suffix() string { return capital(p.Variant) }

func (p *program) describe(noSource bool) error {
	p.spec = spec.Program{Name: p.title(), Options: p.Options}
	kernels := make([]*parser.Kernel, len(p.kernels))
	for i, k := range p.kernels {
		kernels[i] = k.Kernel
		p.spec.Kernels = append(p.spec.Kernels, k.spec)
	}
	snapshot, err := p.Model.Snapshot(kernels, p.consts)
	if err != nil {
		return err
	}
	if noSource {
		p.spec.Digest = binfile.Identify(spec.Program{Source: snapshot.Source}).Source
		return nil
	}
	p.spec.Source = snapshot.Source
	for _, run := range snapshot.Lines {
		p.spec.Lines = append(p.spec.Lines, spec.Lines(run))
	}
	return nil
}
