package bind

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// readGroup reads //clbindgen:group, the default group size.
func readGroup(b *binder, k *Kernel, d clc.Directive) {
	k.group = b.parseSizes(d)
}

// applyGroup evaluates the directive, and checks it against the work size.
func (b *binder) applyGroup(k *Kernel) {
	group, ok := b.evaluateGroup(k)
	if !ok {
		return
	}
	padded := [3]int{max(group[0], 1), max(group[1], 1), max(group[2], 1)}
	switch {
	case k.ReqdGroup[0] != 0 && padded != k.ReqdGroup:
		b.faults.At(k.group.Pos, "the group contradicts the kernel's reqd_work_group_size(%d, %d, %d)",
			k.ReqdGroup[0], k.ReqdGroup[1], k.ReqdGroup[2])
	case k.size.dims != 0 && k.size.dims != k.group.Len():
		b.faults.At(k.group.Pos, "the group is %d-D, but the work size is %d-D", k.group.Len(), k.size.dims)
	}
	k.size.group = group
}

// evaluateGroup returns the group under the defaults of tuned macros. If it depends on
// those, it also keeps its formulas.
func (b *binder) evaluateGroup(k *Kernel) (group [3]int, ok bool) {
	var formulas []spec.Formula
	isTuned := false
	for i := range k.group.Len() {
		written := k.group.Span(i)
		size, err := k.group.Integer(i, constantScope{b, k.Params, "a group"})
		var formula spec.Formula
		if err == nil {
			formula, err = formulaOf(size, written)
		}
		if err != nil {
			b.faults = append(b.faults, k.group.Locate(err))
			return group, false
		}
		n, hasValue := tuning.Evaluate(formula, b.defaults)
		if !hasValue || n < 1 || n > tuning.MaxGroup {
			b.faults.At(k.group.PosOf(written.Offset), "a group size must be from 1 to %d, not %d", tuning.MaxGroup, n)
			return group, false
		}
		group[i], formulas = int(n), append(formulas, formula)
		isTuned = isTuned || size.Info().Value == nil
	}
	if isTuned {
		k.size.tunedGroup = formulas
	}
	return group, true
}
