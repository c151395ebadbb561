package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
)

// A binding stands for a kernel's generated function, which cannot be compiled where there is no Go.
//
// A launch by name, after source.Load, would not do. It knows no guard, so it needs a size, and
// gets a group from the runtime only if the caller promises RoundUp. That promise would hide a
// guard that is not proved, and would be false for a kernel that has none.
type binding struct {
	workload *workload
	model    *analysis.Program
	kernel   *clc.Kernel
	proof    *guard.Proof // nil if the caller must give the size
	size     [3]int       // what the proof gives for the workload's arguments
}

func newBinding(w *workload) (*binding, error) {
	parsed, err := clc.Parse(clc.Config{Options: w.options}, w.files...)
	if err != nil {
		return nil, err
	}
	b := &binding{workload: w, model: analysis.New(parsed)}
	if b.kernel, err = findKernel(parsed, w.kernel); err != nil {
		return nil, err
	}
	if proof, err := b.model.Guard(b.kernel); err == nil {
		b.proof = proof
	}
	return b, nil
}

func findKernel(p *clc.Program, name string) (*clc.Kernel, error) {
	var names []string
	for _, k := range p.Kernels {
		switch {
		case k.Name != name:
			names = append(names, k.Name)
		case k.Err != nil:
			return nil, k.Err
		default:
			return k, nil
		}
	}
	return nil, fmt.Errorf("its files have no kernel %s%s", name, suggest.Hint(name, names))
}

// computeSize evaluates the guard's size, if there is one. Each argument must be defined.
func (b *binding) computeSize() error {
	if b.proof == nil {
		return nil
	}
	for i, size := range b.proof.Size {
		n, err := b.workload.definitions.integer(size.Info().Text)
		if err != nil {
			return fmt.Errorf("the guard's size %s: %w", size.Info().Text, err)
		}
		b.size[i] = int(n)
	}
	return nil
}

// paramsToSpecialize returns those that the workload names, or else all integers.
func (b *binding) paramsToSpecialize() []string {
	if b.workload.specialized != nil {
		return b.workload.specialized
	}
	var names []string
	for _, p := range b.kernel.Params {
		if !p.Pointer && clc.IsInteger(p.Type.Kind) {
			names = append(names, p.Name)
		}
	}
	return names
}

// program returns what the generator would embed, if a //clbindgen:specialize above the kernel
// named those parameters.
func (b *binding) program(specialized []string) (*rt.Program, error) {
	k := b.kernel
	if written := k.Directives; len(specialized) > 0 {
		added := clc.Directive{Name: "specialize", Args: strings.Join(specialized, ", "), Pos: k.Pos, ArgsPos: k.Pos}
		k.Directives = append(slices.Clip(written), added)
		defer func() { k.Directives = written }()
	}
	described, err := describe.Program(k.Name, b.workload.options, b.model, []*clc.Kernel{k}, nil)
	if err != nil {
		return nil, err
	}
	if b.proof != nil {
		d, facts := &described.Kernels[0], b.proof.Facts()
		d.Dims, d.Guard, d.Strided, d.Inferred = len(b.proof.Size), facts.Summary(), b.proof.Strided, !b.proof.IsDirect()
	}
	return source.Embed(described), nil
}

// whyNotBare says why the kernel is launched with C's size and group, and not on a bare queue.
// It is empty if the queue is bare.
func (b *binding) whyNotBare() string {
	switch {
	case b.workload.keepsGroup:
		return "kept"
	case b.proof == nil:
		return "no guard"
	}
	return ""
}

// launch calls k as the generated function would. on has no size or group.
func (b *binding) launch(k *rt.Kernel, on rt.Command, args []rt.Arg) error {
	switch {
	case b.proof == nil:
		return k.Launch(over(on, b.workload.cRange()), args...)
	case b.workload.keepsGroup:
		return k.LaunchSized(over(on, b.workload.cRange()), b.size, args...)
	}
	return k.LaunchSized(on, b.size, args...)
}

// over gives a command the size of a plan, and its group if it has one.
func over(on rt.Command, p rt.Plan) rt.Launch {
	if p.Group[0] > 0 {
		on = on.Group(p.Group[0], p.Group[1:p.Dims]...)
	}
	switch p.Dims {
	case 1:
		return on.Over(p.Global[0])
	case 2:
		return on.Over2D(p.Global[0], p.Global[1])
	}
	return on.Over3D(p.Global[0], p.Global[1], p.Global[2])
}
