// Package bind decides what the bindings of parsed programs contain. It applies
// the //clbindgen: directives and the flags that select things by name, and
// describes each program for the runtime. It writes no Go and opens no file, and
// also serves source that is read at run time.
//
// A new directive is a row of the table in directives.go, and a function in a
// file named directive_NAME.go.
package bind

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/goname"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Input is one program to bind.
type Input struct {
	// Name and Variant name the program: "blur" and "F32" give BlurF32Program.
	Name, Variant string
	// Model was parsed from the files at Sources, with the compiler's Options.
	Model            *clc.Program
	Options, Sources []string
	// Output is the name of the Go file for its bindings. Programs may share one.
	Output string
	// Binaries lists files to embed, as slash-separated paths below the package's folder.
	Binaries []string
	// ByName is set for source that is read at run time, whose kernels get no Go functions.
	ByName bool
}

// Title names the program at run time and in the headers of generated files.
func (in *Input) Title() string {
	if in.Variant == "" {
		return in.Name
	}
	return in.Name + "_" + in.Variant
}

// Suffix is what the program's variant adds to Go names.
func (in *Input) Suffix() string { return goname.Capitalize(in.Variant) }

// Config holds the flags that decide what is bound. gen.Config documents them.
type Config struct {
	Names, Types map[string]string
	// VariantTypes holds each variant's own Types, by its name.
	VariantTypes                      map[string]map[string]string
	Skip, Omit, Args, Consts, Exports []string
	TrimPrefix                        string
}

// Result is the programs of one run, bound.
type Result struct {
	Programs []*Program
	// Names and Types are the renaming rules. They also apply to constants and
	// types, which get their names later, so unused rules are not yet reported.
	Names, Types *Rules
}

// Program is an Input with its directives and the flags applied.
type Program struct {
	Input
	// GoName is the name of the variable that holds the program.
	GoName string
	// Analysis tells what the bodies of Model's kernels do.
	Analysis *analysis.Program
	// Kernels lists the kernels that get a binding, and Consts the constants to export.
	Kernels []*Kernel
	Consts  []*clc.Const
	// Spec describes the program with its source and without binaries. Its
	// Kernels are in the same order as those above.
	Spec spec.Program
	// Notes holds what the user should know, but is no fault.
	Notes []string

	// omitted lists the kernels to leave out of the source.
	omitted []*clc.Kernel
}

// Kernel is a kernel that gets a binding.
type Kernel struct {
	*clc.Kernel
	// GoName is the name of the function that launches it.
	GoName string
	// ArgsStruct is set if it also gets a struct of named arguments.
	ArgsStruct bool
	// Global is the work size that a directive gives, or nil.
	Global *Expressions
	// Guard is the proof of its work size, or nil. If Global is set too, the two agree.
	Guard *guard.Proof
	// Requires lists the conditions to check before a launch, one to an element.
	Requires []*Expressions
	// Gaps lists the accesses that can be neither proved nor checked, unless it is unchecked.
	Gaps []reading.Gap

	// These come from directives too, and have been applied when Programs returns.
	skip, roundUp bool
	group         *Expressions
	size          workSize
}

// Programs binds the inputs. It reports all the faults that it finds, joined.
func Programs(cfg Config, inputs []Input) (*Result, error) {
	flags := newFlagRules(cfg)
	result := &Result{Names: flags.names, Types: flags.types}
	faults := slices.Concat(flags.names.badNames(goname.Check), flags.types.badNames(checkTypeName))
	for _, in := range inputs {
		p := &Program{Input: in, GoName: goname.Exported(in.Name) + in.Suffix() + "Program", Spec: spec.Program{Options: in.Options}}
		p.Analysis = analysis.New(in.Model)
		b := &binder{program: p, flags: flags, trimPrefix: cfg.TrimPrefix}
		b.checkLooseDirectives()
		b.readConsts()
		b.readExports()
		b.readTuning()
		for _, k := range in.Model.Kernels {
			b.readKernel(k)
		}
		b.checkUnknownCalls()
		result.Programs = append(result.Programs, p)
		faults = append(faults, b.faults...)
	}
	faults = slices.Concat(faults, flags.skip.Unused(), flags.omit.Unused(), flags.args.Unused(), flags.consts.Unused(), flags.exports.Unused())
	if cfg.TrimPrefix != "" && !anyKernelStartsWith(inputs, cfg.TrimPrefix) {
		faults = append(faults, fmt.Errorf("-trimprefix %s: no kernel's name in OpenCL C starts with that", cfg.TrimPrefix))
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	for _, p := range result.Programs {
		if err := p.describe(); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func anyKernelStartsWith(inputs []Input, prefix string) bool {
	return slices.ContainsFunc(inputs, func(in Input) bool {
		return slices.ContainsFunc(in.Model.Kernels, func(k *clc.Kernel) bool { return strings.HasPrefix(k.Name, prefix) })
	})
}

// A binder holds the state of binding one program.
type binder struct {
	program    *Program
	flags      *flagRules
	trimPrefix string
	faults     Faults
	// consts holds the exported constants by name in C, and constsByGoName by the
	// Go name that they have unless a flag or a variant changes it.
	consts, constsByGoName map[string]*clc.Const
	// defaults holds those of the tuned macros.
	defaults tuning.Macros
	// operations counts toward maxOperations.
	operations int
}

// readKernel applies the directives and flags to a kernel, and adds it to the
// program unless it is skipped or has a fault.
func (b *binder) readKernel(in *clc.Kernel) {
	input := &b.program.Input
	k := &Kernel{
		Kernel:     in,
		GoName:     goname.Exported(cmp.Or(strings.TrimPrefix(in.Name, b.trimPrefix), in.Name)),
		ArgsStruct: b.flags.args.match(input, in.Name) != nil,
		skip:       b.flags.skip.match(input, in.Name) != nil,
	}
	if b.flags.omit.match(input, in.Name) != nil {
		k.skip = true
		b.program.omitted = append(b.program.omitted, in)
	}
	faultsBefore := len(b.faults)
	b.readDirectives(k)
	if k.skip || len(b.faults) > faultsBefore {
		return
	}
	if in.Err != nil {
		b.faults = append(b.faults, in.Err)
		return
	}
	k.GoName = b.flags.names.Rename(input, k.GoName, k.Name) + input.Suffix()
	b.chooseWorkSize(k)
	if k.group != nil {
		b.applyGroup(k)
	}
	b.checkMarks(k)
	for i := faultsBefore; i < len(b.faults); i++ {
		b.faults[i] = k.Explain(b.faults[i])
	}
	b.program.Kernels = append(b.program.Kernels, k)
}

// Explain adds the kernel's name to a fault in a file of directives, where a line can
// apply to many kernels. Other faults stay as they are.
func (k *Kernel) Explain(fault error) error {
	if at := new(clc.Error); errors.As(fault, &at) && at.Pos.File != k.Pos.File {
		return &clc.Error{Pos: at.Pos, Msg: "kernel " + k.Name + ": " + at.Msg}
	}
	return fault
}

// describe takes the omitted kernels out of p.Model, and completes p.Spec, which has only
// its options and what it tunes.
func (p *Program) describe() error {
	kernels := make([]*clc.Kernel, len(p.Kernels))
	for i, k := range p.Kernels {
		kernels[i] = k.Kernel
	}
	if len(p.omitted) > 0 {
		p.Model = p.Model.Without(p.omitted...)
		p.Analysis.Program = p.Model
	}
	whole, err := describe.Program(p.Title(), p.Spec.Options, p.Analysis, kernels, p.Consts)
	if err != nil {
		return err
	}
	whole.Tunables, whole.Where = p.Spec.Tunables, p.Spec.Where
	p.Spec = whole
	for i, k := range p.Kernels {
		described := &p.Spec.Kernels[i]
		described.Dims, described.Group = k.size.dims, k.size.group
		if proof := k.Guard; proof != nil {
			facts := proof.Facts()
			described.Guard, described.Strided, described.Inferred = facts.Summary(), proof.Strided, k.isInferred()
		}
		described.SizeFromDirective = k.Global != nil
		described.RoundUp, described.TunedGroup = k.roundUp, k.size.tunedGroup
		described.NeedsGroup = slices.ContainsFunc(k.Requires, func(e *Expressions) bool { return e.Calls(launchexpr.LocalSize) })
	}
	if err := p.checkTunablesCanChange(); err != nil {
		return err
	}
	if p.ByName { // The runtime tells of the gaps that it finds.
		return nil
	}
	return p.findGaps()
}

// SpecWithoutSource returns p.Spec as -no-source embeds it: with a digest in
// place of the source and its line map.
func (p *Program) SpecWithoutSource() spec.Program {
	s := p.Spec
	s.Digest = binfile.Identify(s).Source
	s.Source, s.OriginalDigest, s.Lines = "", "", nil
	return s
}

// Faults collects errors, so that one run reports all that it can.
type Faults []error

// At adds a [*clc.Error].
func (f *Faults) At(pos clc.Pos, format string, args ...any) {
	*f = append(*f, &clc.Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
}
