package bind

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A workSize holds the fields of spec.Kernel that concern the size of a launch.
type workSize struct {
	dims  int
	group [3]int
	// tunedGroup is set if the group depends on tuned macros.
	tunedGroup []spec.Formula
}

// readGlobal reads //clbindgen:global, the work size. Its names are resolved
// when it is compiled to Go.
func readGlobal(b *binder, k *Kernel, d clc.Directive) {
	k.Global = b.parseSizes(d)
}

// chooseWorkSize decides whether the work size comes from the directive, from
// the kernel's guard or from the caller, and applies reqd_work_group_size.
func (b *binder) chooseWorkSize(k *Kernel) {
	requiredDims := 0
	for i, n := range k.ReqdGroup {
		if n > 1 || n == 1 && i == 0 {
			requiredDims = i + 1
		}
	}
	if proof := b.prove(k); proof != nil && k.suits(proof) && b.survivesTuning(proof) {
		k.Guard, k.size.dims = proof, len(proof.Size)
	} else if k.Global != nil {
		k.size.dims = k.Global.Len()
		if k.size.dims < requiredDims {
			b.faults.At(k.Global.Pos, "the work size is %d-D, but the kernel's reqd_work_group_size is %d-D", k.size.dims, requiredDims)
		}
	}
	copy(k.size.group[:max(requiredDims, k.size.dims)], k.ReqdGroup[:])
}

// prove returns the work size that a kernel's guard gives, or nil. A launch by name has a size
// from its caller, and needs a proof only to round that up to what a directive asks for.
func (b *binder) prove(k *Kernel) *guard.Proof {
	if b.program.ByName && k.group == nil && k.Global == nil {
		return nil
	}
	proof, err := b.program.Analysis.Guard(k.Kernel)
	if err != nil {
		return nil
	}
	return proof
}

// suits reports whether a proved work size goes with the kernel's directives. One that has
// other dimensions than //clbindgen:group is no fault: the caller gives the size.
//
// //clbindgen:global wins over the proof. But if it only names the parameters that the
// guard compares the ids with, it must not stop the runtime from rounding the size up.
func (k *Kernel) suits(proof *guard.Proof) bool {
	if k.Global == nil {
		return k.group == nil || k.group.Len() == len(proof.Size)
	}
	if !proof.IsDirect() || k.Global.Len() != len(proof.Size) {
		return false
	}
	for i, size := range proof.Size {
		if k.Global.Name(i) != size.Info().Text {
			return false
		}
	}
	return true
}

// survivesTuning reports whether a proof is likely to hold for every value of the tuned macros.
// If not, the caller gives the size, as a call without one would fail on some devices.
func (b *binder) survivesTuning(proof *guard.Proof) bool {
	return !proof.UsesMacros || len(b.program.Spec.Tunables) == 0
}

// isInferred returns spec.Kernel.Inferred for a kernel with a guard. It is also set where
// rounding up a caller's size unasked could break a condition on the launch's size.
func (k *Kernel) isInferred() bool {
	limitsSize := slices.ContainsFunc(k.Requires, func(e *Expressions) bool { return e.Calls(launchexpr.GlobalSize) })
	return !k.Guard.IsDirect() || limitsSize && !k.roundUp
}
