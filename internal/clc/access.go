package clc

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/access"
)

// Accesses is what a kernel's body shows of its reads and writes through its pointer
// parameters.
type Accesses struct {
	// Data is the value for the runtime's spec.Kernel.Accesses. It is empty if there is
	// nothing to check before a launch.
	Data string
	// Unbounded has an entry for each of Kernel.Params. It is nil, except for a pointer
	// whose accesses are not limited by ids, arguments and lengths alone: then it says
	// where and why. Later releases may find more pointers bounded.
	Unbounded []*Error
}

// Accesses reads the body of a kernel, and those of the functions that it calls. It
// returns the zero value if the kernel is not from p, or has Err set.
func (p *Program) Accesses(k *Kernel) Accesses {
	f := p.functions[k]
	if f == nil || k.Err != nil {
		return Accesses{}
	}
	if p.accesses == nil {
		p.accesses, p.analyzer = map[*Kernel]Accesses{}, &access.Analyzer{Position: p.parser.relativePosition}
	}
	if _, done := p.accesses[k]; !done {
		p.accesses[k] = p.findAccesses(k, f)
	}
	return p.accesses[k]
}

func (p *Program) findAccesses(k *Kernel, f *function) Accesses {
	out := Accesses{Unbounded: make([]*Error, len(k.Params))}
	if !slices.ContainsFunc(k.Params, func(param Param) bool { return param.Pointer }) {
		return out
	}
	result := p.analyzer.Kernel(p.parser.body(f))
	if result.Kernel != nil {
		out.Data = result.Kernel.Encode(p.parser.relativePosition(f.name))
	}
	for i, doubt := range result.Unbounded {
		if doubt != nil {
			out.Unbounded[i] = &Error{p.parser.position(p.parser.tokenAt(doubt.Index).Pos), doubt.Reason}
		}
	}
	return out
}

// relativePosition returns the place of a token, with a file name that is never absolute.
func (p *parser) relativePosition(index int) (file string, line int) {
	pos := p.position(p.tokenAt(index).Pos)
	return p.unit.Relative(pos.File), pos.Line
}
