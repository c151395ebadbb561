// Package rewrite turns OpenCL C into other OpenCL C. A [Snapshot] is a program as one text,
// with checks that make a device's compiler refuse it if the device lays out a type otherwise
// than the front end did. [Instrument] adds checks on a kernel's accesses.
package rewrite

import (
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Snapshot is a program as one text that builds with no other file.
type Snapshot struct {
	// Source has includes inlined and layout checks appended. Comments, macros
	// and conditionals are kept. It is valid UTF-8 with no NUL, carriage return
	// or byte-order mark. Config.Options is not part of it.
	Source string
	// Lines maps lines of Source to the user's files, in order of Start.
	Lines []Lines
	// Conditional holds the names of the kernels that a device's macros or extensions can leave out.
	Conditional map[string]bool
	// Adapted is the program as a driver should be given it, or nil if Source will
	// do. Its kernels have the same names and take the same arguments, but are
	// declared so that no driver misreads one: a union or packed struct is taken as
	// bytes, and an image or sampler without its typedef. It also keeps those helpers of
	// omitted kernels that another value of a macro may need. Source must not, since its
	// hash identifies released binaries.
	Adapted *Snapshot
	// AdaptedParams lists the parameters that Adapted declares otherwise. They
	// point into Kernel.Params.
	AdaptedParams []*clc.Param
}

// Lines is a run of snapshot lines that lasts until the next run starts. It
// converts to the runtime's spec.Lines.
type Lines struct {
	// Start is the run's first line in the snapshot, counted from 1.
	Start int
	// File and Line say where that line came from. File is never absolute, and
	// is empty for added lines that check nothing.
	File string
	Line int
	// Check is set on layout checks, and names what they check, such as
	// "struct body" or "signature of kernel step". Every line of such a run
	// maps to Line, where that thing is declared.
	Check string
}

// NewSnapshot returns p as one text, with checks for the kernels and constants given and
// for every type that those kernels take. They must come from p, and no kernel may have
// Err set. A problem in the source is a [*clc.Error].
//
// The text lacks the kernels that [clc.Program.Without] has taken out, and the functions,
// types and variables that only they use. Every other line keeps its number. It is an
// error if the rest of the program calls one of those kernels.
func NewSnapshot(p *clc.Program, kernels []*clc.Kernel, consts []*clc.Const) (*Snapshot, error) {
	for _, k := range kernels {
		if _, err := p.Bindable(k); err != nil {
			return nil, err
		}
	}
	var out *Snapshot
	if err := lex.Try(func() { out = snapshot(p, kernels, consts) }); err != nil {
		return nil, p.Parser.ErrorAt(err.Pos, err.Msg)
	}
	return out, nil
}

// snapshot returns the program as it was written and, if need be, as adapted.
func snapshot(p *clc.Program, kernels []*clc.Kernel, consts []*clc.Const) *Snapshot {
	unnamed, unneeded := findOmissions(p, consts)
	unadapted, a := newAdapter(p.Parser), newAdapter(p.Parser)
	cutFrom(unadapted.editor, unnamed)
	cutFrom(a.editor, unneeded)
	out := flatten(p, kernels, consts, unadapted)
	for _, k := range kernels {
		a.adapt(k, p.Function(k))
	}
	if len(a.params) > 0 || len(unneeded) < len(unnamed) {
		out.Adapted, out.AdaptedParams = flatten(p, kernels, consts, a), a.params
	}
	return out
}

// flatten writes the program with a's changes, and then the checks.
func flatten(p *clc.Program, kernels []*clc.Kernel, consts []*clc.Const, a *adapter) *Snapshot {
	c := &checkWriter{
		Parser: p.Parser, adapter: a, types: map[*clc.TypeNode]*typeUse{}, protectedWords: map[string]bool{},
		markers:     cpp.Markers{Branches: map[*cpp.Branch][]string{}, Functions: map[lex.Sym][]string{}},
		conditional: map[string]bool{},
	}
	for _, v := range consts {
		c.constantCheck(v)
	}
	usesMacros := len(c.sections)
	for i, k := range kernels {
		c.signatureCheck(k, p.Function(k), "clbindgen_kernel_"+strconv.Itoa(i+1))
	}
	for i, n := range p.Exported {
		c.exportCheck(n.Unaligned(), "clbindgen_export_"+strconv.Itoa(i+1))
	}
	c.layoutChecks()

	var text cpp.Text
	a.writeCarriers(&text)
	c.Unit.Flatten(&text, c.markers, a.editor)
	if len(c.sections) > 0 {
		text.SetOrigin("", 0, "")
		text.Add("\n/* These fail to build if the device sees a declaration otherwise than the bindings do. */\n")
		c.write(&text, c.sections[:usesMacros])
		text.SetOrigin("", 0, "")
		text.Add(c.preamble())
		c.write(&text, c.sections[usesMacros:])
	}
	out := &Snapshot{Source: text.String(), Conditional: c.conditional}
	for _, run := range text.Runs {
		out.Lines = append(out.Lines, Lines(run))
	}
	return out
}
