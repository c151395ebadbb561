package analysis

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
)

// Inference is a work size that [Program.Infer] has proved.
type Inference struct {
	// Pos is the place of the kernel's guard.
	Pos clc.Pos
	// Size holds the work size in each dimension, as an expression of
	// //clbindgen:global would give it.
	Size []string
	// Requires lists the conditions under which Size is what the kernel computes, as
	// //clbindgen:require would give them. They rule out overflow in its types.
	Requires []string
	// MaxID holds what [Bound.MaxID] would, for each dimension.
	MaxID [3]uint64
	// MaxGroupID is set if the kernel computes its ids from the id and size of its
	// group. Its groups must then all be of one size, and have no id above this.
	MaxGroupID uint64
	// Strided reports that Size counts the iterations of a grid-stride loop. Any
	// work size then has the same result, as long as the last index plus that size
	// does not exceed MaxID.
	Strided bool
}

// Infer proves the work size of one of p's kernels from more idioms than
// [Program.Guard] covers. Later releases may prove more. If there is no proof, the
// error is an [*Error] that says why.
func (p *Program) Infer(k *clc.Kernel) (*Inference, error) {
	f, unbindable := p.Bindable(k)
	if unbindable != nil {
		return nil, unbindable
	}
	found, err := p.guards.Infer(p.guardKernel(f))
	if err != nil {
		return nil, p.Parser.ErrorAt(err.Pos, err.Msg)
	}
	pos := p.Parser.Position(p.Parser.Unit.Tokens[found.Index].Pos)
	if slices.ContainsFunc(k.ReqdGroup[len(found.Size):], func(n int) bool { return n > 1 }) {
		return nil, &clc.Error{Pos: pos, Msg: "the guard has fewer dimensions than the kernel's reqd_work_group_size"}
	}
	return &Inference{pos, found.Size, found.Requires, found.MaxID, found.MaxGroupID, found.Strided}, nil
}

// Bound gives the work size in one dimension as the value of a parameter. Unless
// MaxID is 0, it also proves that a work-item does nothing if its global id is at
// least that value and at most MaxID.
type Bound struct {
	// Param is the index in Kernel.Params of an integer passed by value.
	Param int
	// MaxID is the largest id that the guard's variables, casts and comparison
	// all treat correctly.
	//
	// It is 0, in all of a kernel's bounds, if extra work-items might change the
	// result: for example, if the kernel calls a weak function. Such a kernel must
	// run over exactly its size, which is never rounded up.
	MaxID uint64
}

// Guard returns the bounds that a kernel's guard sets, or nil if there is no proof.
func (p *Program) Guard(k *clc.Kernel) []Bound {
	f, err := p.Bindable(k)
	if err != nil {
		return nil
	}
	var bounds []Bound
	for _, b := range p.guards.Prove(p.guardKernel(f)) {
		bounds = append(bounds, Bound(b))
	}
	return bounds
}

func (p *Program) guardKernel(f *clc.Function) *guard.Kernel {
	k := &guard.Kernel{Function: p.Parser.Body(f), NameIndex: f.NameIndex, Declared: make([]guard.Param, len(f.Params))}
	for i, param := range f.Params {
		k.Declared[i] = guard.Param{From: param.From, IsEnum: param.Kind == clc.Enum}
	}
	return k
}
