// Package gen writes Go bindings for parsed OpenCL programs. It is the
// generator of the clbindgen command as a library, and touches no driver.
//
// A fault in the source, in a directive or in a name is a [*parser.Error].
// Several faults are joined with [errors.Join].
package gen

import (
	"cmp"
	"errors"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/generator/emit"
	"github.com/clbindgen/clbindgen/internal/generator/output"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Program is one OpenCL program to bind.
type Program struct {
	// Name names the program, and the variable that holds it: "blur" gives
	// BlurProgram.
	Name string
	// Variant, if set, is added to the Go names, so that one source can be
	// bound under several sets of options.
	Variant string
	// Model is the parsed program.
	Model *clc.Program
	// Options is the clc.Config.Options that Model was read with.
	Options []string
	// Sources lists the paths of the files that were given to clc.Parse.
	Sources []string
	// Output is the name, within Config.Dir, of the Go file to hold the
	// bindings. Programs may share one.
	Output string
	// Binaries lists files to embed, as slash-separated paths below Config.Dir.
	Binaries []string
}

// Config says how to bind programs.
//
// The keys of Names and Types and the elements of Skip, Omit, Args and Consts are
// names in OpenCL C. One that starts with "FILE:" applies only to programs of
// that name, or with a source of that base name. One that matches nothing is an
// error.
type Config struct {
	// Dir is the folder of the Go package. Empty means the working directory.
	Dir string
	// Package is its name. Empty means the one that the files in Dir give, or
	// else the folder's own name.
	Package string
	// Names gives Go names to kernels, constants and enumerators.
	Names map[string]string
	// Types gives Go names to types, and to fields, whose keys are "type.field".
	Types map[string]string
	// Skip lists kernels that get no binding, as patterns for path.Match.
	Skip []string
	// Omit is like Skip, and also leaves the kernels out of the embedded source, with
	// all that only they use. See [clc.Program.Without].
	Omit []string
	// TrimPrefix is taken off the start of kernels' names before those become Go names.
	TrimPrefix string
	// Args lists kernels that also get a struct of named arguments, likewise.
	Args []string
	// Consts lists macros and enumerators to export.
	Consts []string
	// Infer takes work sizes from [clc.Program.Infer] for the kernels that have
	// none without it, whose functions then take an rt.Target in place of an
	// rt.Launch. Later releases may prove more, and so do that to more functions.
	Infer bool
	// Generic adds a generic function for each kernel whose variants differ only in a
	// type, and a generic struct likewise. Each program needs two or more variants, with
	// one Output. Where a kernel can have no such function, a comment there says why.
	Generic bool
	// NoSource leaves the source out, so that only Program.Binaries can run.
	NoSource bool
	// Remove names generated files in Dir that are no longer wanted.
	Remove []string
}

// File is what a file in Config.Dir should hold.
type File struct {
	Name string
	// Content is nil if the file should be removed.
	Content []byte
}

// Describe returns, for each program, what its bindings hand to the runtime,
// except for the binaries. It needs no Go package, and reads no files.
func Describe(cfg Config, programs ...Program) ([]spec.Program, error) {
	bound, err := bindAll(cfg, programs)
	if err != nil {
		return nil, err
	}
	specs := make([]spec.Program, len(bound.Programs))
	for i, p := range bound.Programs {
		specs[i] = p.Spec
		if cfg.NoSource {
			specs[i] = p.SpecWithoutSource()
		}
	}
	return specs, nil
}

// Generate returns the files that bind the programs, in order of name. It
// writes nothing, but reads the package in cfg.Dir: to report clashes, to share
// types with the bindings already there, and to refuse to replace a file that
// it did not generate.
func Generate(cfg Config, programs ...Program) ([]File, error) {
	if len(programs) == 0 {
		return nil, errors.New("no programs to bind")
	}
	bound, err := bindAll(cfg, programs)
	if err != nil {
		return nil, err
	}
	folder, err := output.Read(cmp.Or(cfg.Dir, "."), bound.Programs, cfg.Remove)
	if err != nil {
		return nil, err
	}
	emitted, _, err := emit.Files(emit.Config{Package: cfg.Package, NoSource: cfg.NoSource, Generic: cfg.Generic, Remove: cfg.Remove}, folder, bound)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(emitted))
	for i, f := range emitted {
		files[i] = File(f)
	}
	return files, nil
}

func bindAll(cfg Config, programs []Program) (*bind.Result, error) {
	inputs := make([]bind.Input, len(programs))
	for i, p := range programs {
		inputs[i] = bind.Input(p)
	}
	flags := bind.Config{
		Names: cfg.Names, Types: cfg.Types, Skip: cfg.Skip, Omit: cfg.Omit, Args: cfg.Args, Consts: cfg.Consts,
		TrimPrefix: cfg.TrimPrefix, Infer: cfg.Infer,
	}
	return bind.Programs(flags, inputs)
}
