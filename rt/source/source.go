// Package source makes programs from OpenCL C that arrives at run time, for
// what cannot be generated. Their kernels are launched by name.
//
// It reads the source with the generator's parser, so includes, build errors,
// caching, bounds checks and the device's layout checks work as for a generated
// program, and each launch has the number, sorts and sizes of its arguments checked.
// Element types are not: a buffer of int32 passes for a float pointer.
//
// It is apart from package rt so that other applications link no parser.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Config says how to read a program. The zero value is ready to use.
type Config struct {
	// IncludeDirs lists folders to look in for included files, after the
	// including file's own and before the root.
	IncludeDirs []string
	// Options holds one compiler option per element, unquoted: "-DNAME",
	// "-DNAME=VALUE", "-UNAME" or "-cl-...".
	Options []string
}

// Load reads the files, joined in order, as one program, named after the last.
// They and all that they include come from fsys. It calls no driver.
//
// A fault that the parser finds is a [*parser.Error]; one in a kernel's body is
// an [*rt.BuildError] when the program is built. Kernels that could have no
// binding are left out, with a warning through log/slog. Directives are ignored,
// except for //clbindgen:unchecked, //clbindgen:overread and //clbindgen:specialize.
func Load(fsys fs.FS, cfg Config, files ...string) (*rt.Program, error) {
	options := slices.Clone(cfg.Options)
	model, err := parse(fsys, clc.Config{IncludeDirs: cfg.IncludeDirs, Options: options}, files)
	if fault := new(clc.Error); errors.As(err, &fault) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("load source: %w: %w", rt.ErrArgument, err)
	}
	var kernels []*clc.Kernel
	for _, k := range model.Kernels {
		if k.Err != nil {
			slog.Warn("clbindgen: leaving out a kernel", "kernel", k.Name, "reason", k.Err)
			continue
		}
		kernels = append(kernels, k)
	}
	base := path.Base(files[len(files)-1])
	program, err := describe.Program(strings.TrimSuffix(base, path.Ext(base)), options, analysis.New(model), kernels, nil)
	if err != nil {
		return nil, err
	}
	return Embed(program), nil
}

// Embed is for generated code, and not for users. It is [rt.Embed] for a program with source,
// which the runtime will read as each device does.
func Embed(s spec.Program) *rt.Program {
	s.Reader, s.Inspector = device.Read, device.Inspector{}
	return rt.Embed(s)
}

// parse refuses now the options that the runtime would refuse at the first launch.
func parse(fsys fs.FS, cfg clc.Config, files []string) (*clc.Program, error) {
	if _, err := clopt.Parse(cfg.Options); err != nil {
		return nil, err
	}
	return clc.ParseFS(fsys, cfg, files...)
}
