package device

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/loads"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/rounding"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// A compiler must store and reload out[i] in each round of "out[i] += a[k] * b[k]", because the
// pointers might overlap. A launch knows whether they do, so the usual build says restrict, and
// a launch in place runs another.

// chooseRestrict decides which kernels get restrict, and notes in the facts which have any.
func (s *source) chooseRestrict(program *rounding.Program) {
	usersOwn := newFinder(s.parser, "restrict", func(syntax.Node) bool { return false })
	hasAny := usersOwn.hasQualifier(syntax.Span{To: len(s.parser.Tokens)})
	usersOwn.isWanted = func(n syntax.Node) bool { return hasAny && isUnread(n) } // That may call any function.
	for i := range s.kernels {
		k, facts := &s.kernels[i], &s.facts.Kernels[i]
		if !mayOverlap(k.Tree, facts.Objects) {
			continue
		}
		// Under restrict a compiler may keep in a register what another work-item changes.
		isSound := k.CanBeRestricted && !facts.Synchronizes && len(facts.Gaps) == 0
		if isSound && !s.input.AddsNoRestrict && program.AllowsRestrict(k.Tree) {
			k.restricted = paramsToRestrict(k.Tree, facts.Objects)
		}
		hasOwn := usersOwn.finds(k.Tree)
		if hasOwn && s.input.MergesLoadsWrongly {
			k.unrestricted = hazardousParams(k.Tree, facts.Objects)
		}
		facts.Restrict = len(k.restricted) > 0 || hasOwn
	}
}

// paramsToRestrict lists the parameters that a kernel writes through, and the rest too if that is
// safe and pays. To keep a result in a register, a compiler needs only the first kind.
func paramsToRestrict(kernel *syntax.Function, objects []reading.Object) (params []int) {
	withInputs, hazardous := loads.PassStores(kernel), hazardousParams(kernel, objects)
	for i, param := range kernel.Params {
		if isGlobalPointer(param) && (objects[i].Writes || withInputs && len(hazardous) == 0) && !slices.Contains(hazardous, i) {
			params = append(params, i)
		}
	}
	return params
}

// hazardousParams lists the parameters whose loads a compiler might merge with those of another,
// which the kernel also writes. Package loads says why they must not have restrict. A parameter that
// is written is no exception, since a compiler may find that its stores never run.
func hazardousParams(kernel *syntax.Function, objects []reading.Object) (params []int) {
	var read, mayBeStale []int
	for i, param := range kernel.Params {
		if !isGlobalPointer(param) || !objects[i].Reads {
			continue
		}
		read = append(read, i)
		if len(mayBeStale) < 2 && objects[i].Writes && loads.MayMerge(kernel, param) {
			mayBeStale = append(mayBeStale, i)
		}
	}
	return slices.DeleteFunc(read, func(i int) bool { return len(mayBeStale) == 0 || slices.Equal(mayBeStale, []int{i}) })
}

func isGlobalPointer(v *syntax.Var) bool {
	return v.Type.Kind == syntax.Pointer && v.Type.Space == syntax.Global
}

// relaxesMath reports an option under which a compiler may rearrange floating-point arithmetic.
func relaxesMath(option string) bool {
	switch option {
	case "-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-no-signed-zeros":
		return true
	}
	return false
}

// mayOverlap reports whether a kernel uses two buffers or images, and writes to one. objects is
// empty for a kernel that is marked as unchecked.
func mayOverlap(kernel *syntax.Function, objects []reading.Object) bool {
	used, writes := 0, false
	for i, object := range objects[:min(len(objects), len(kernel.Params))] {
		t := kernel.Params[i].Type
		isBuffer := t.Kind == syntax.Pointer && t.Space != syntax.Local
		if (isBuffer || t.Kind == syntax.Image) && (object.Reads || object.Writes) {
			used, writes = used+1, writes || object.Writes
		}
	}
	return used > 1 && writes
}
