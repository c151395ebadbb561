package bind

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A workSize holds the fields of spec.Kernel that concern the size of a launch.
type workSize struct {
	dims  int
	maxID [3]uint64
	group [3]int
	// tunedGroup is set if the group depends on tuned macros.
	tunedGroup []spec.Formula
	// Only -infer sets these.
	maxGroupID uint64
	strided    bool
}

// readGlobal reads //clbindgen:global, the work size. Its names are resolved
// when it is compiled to Go.
func readGlobal(b *binder, k *Kernel, d clc.Directive) {
	k.Global = b.parseSizes(d)
}

// chooseWorkSize decides whether the work size comes from the directive, from
// the kernel's guard, from -infer or from the caller, and applies reqd_work_group_size.
func (b *binder) chooseWorkSize(k *Kernel) {
	requiredDims := 0
	for i, n := range k.ReqdGroup {
		if n > 1 || n == 1 && i == 0 {
			requiredDims = i + 1
		}
	}
	// A directive that only repeats the guard must not stop the runtime from
	// rounding the size up, so the guard is used then too.
	guardSuffices := len(k.Guard) >= requiredDims
	if guardSuffices && (k.Global == nil || k.globalRepeatsGuard()) {
		k.size.dims = len(k.Guard)
		for i, bound := range k.Guard {
			k.size.maxID[i] = bound.MaxID
		}
	} else if k.Global != nil {
		k.size.dims = k.Global.Len()
		if k.size.dims < requiredDims {
			b.faults.At(k.Global.Pos, "the work size is %d-D, but the kernel's reqd_work_group_size is %d-D", k.size.dims, requiredDims)
		}
	}
	if b.infer && k.Guard == nil && k.Global == nil {
		b.inferWorkSize(k)
	}
	copy(k.size.group[:max(requiredDims, k.size.dims)], k.ReqdGroup[:])
}

// globalRepeatsGuard reports whether //clbindgen:global only names the
// parameters that the guard compares the ids with.
func (k *Kernel) globalRepeatsGuard() bool {
	if k.Global.Len() != len(k.Guard) {
		return false
	}
	for i, bound := range k.Guard {
		if k.Global.Span(i).Text != k.Params[bound.Param].Name {
			return false
		}
	}
	return true
}
