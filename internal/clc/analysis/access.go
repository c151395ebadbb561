package analysis

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc"
)

// Accesses is what a kernel's body shows of its reads and writes through its parameters, when it
// is read with the generator's macros. It serves documentation: a launch goes by what package
// device finds.
type Accesses struct {
	// Kernel is nil if the kernel has no pointer or image.
	Kernel *bounds.Kernel
	// Unbounded has an entry for each of Kernel.Params. It is nil, except for a pointer
	// whose accesses are not limited by ids, arguments and lengths alone: then it says
	// where and why. Later releases may find more pointers bounded.
	Unbounded []*clc.Error
}

// Accesses reads the body of a kernel, and those of the functions that it calls. It
// returns the zero value if the kernel is not from p, or has Err set.
func (p *Program) Accesses(k *clc.Kernel) Accesses {
	f := p.Function(k)
	if f == nil || k.Err != nil {
		return Accesses{}
	}
	if _, done := p.accesses[k]; !done {
		p.accesses[k] = p.findAccesses(k, f)
	}
	return p.accesses[k]
}

func (p *Program) findAccesses(k *clc.Kernel, f *clc.Function) Accesses {
	out := Accesses{Unbounded: make([]*clc.Error, len(k.Params))}
	if !slices.ContainsFunc(k.Params, func(param clc.Param) bool { return param.Pointer || param.Type.Kind > clc.Sampler }) {
		return out
	}
	result := p.analyzer.Kernel(p.Parser.Body(f), nil)
	out.Kernel = result.Kernel
	for i, object := range result.Objects {
		if doubt := object.Unbounded; doubt != nil && k.Params[i].Pointer {
			out.Unbounded[i] = p.Parser.ErrorAt(p.Parser.TokenAt(doubt.Index).Pos, doubt.Reason)
		}
	}
	return out
}
