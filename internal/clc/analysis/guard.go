package analysis

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
)

// Guard proves the work size of one of p's kernels. If there is no proof, the error is a
// [*clc.Error] that says why.
func (p *Program) Guard(k *clc.Kernel) (*guard.Proof, error) {
	f, unbindable := p.Bindable(k)
	if unbindable != nil {
		return nil, unbindable
	}
	proof, err := p.guards.Prove(p.guardKernel(f))
	if err != nil {
		return nil, p.Parser.ErrorAt(err.Pos, err.Msg)
	}
	if slices.ContainsFunc(k.ReqdGroup[len(proof.Size):], func(n int) bool { return n > 1 }) {
		return nil, p.Parser.ErrorAt(proof.Pos, "the guard has fewer dimensions than the kernel's reqd_work_group_size")
	}
	return proof, nil
}

func (p *Program) guardKernel(f *clc.Function) *guard.Kernel {
	k := &guard.Kernel{Function: p.Parser.Body(f), NameIndex: f.NameIndex, Declared: make([]guard.Param, len(f.Params))}
	for i, param := range f.Params {
		k.Declared[i] = guard.Param{From: param.From, IsEnum: param.Kind == clc.Enum}
	}
	return k
}
