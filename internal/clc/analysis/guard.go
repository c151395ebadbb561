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
	proof, err := p.guards.Prove(f)
	if err != nil {
		return nil, p.Parser.ErrorAt(err.Pos, err.Msg)
	}
	if slices.ContainsFunc(k.ReqdGroup[len(proof.Size):], func(n int) bool { return n > 1 }) {
		return nil, p.Parser.ErrorAt(proof.Pos, "the guard has fewer dimensions than the kernel's reqd_work_group_size")
	}
	return proof, nil
}
