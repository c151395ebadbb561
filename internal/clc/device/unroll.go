package device

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/rounding"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite/instrument"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// chooseUnrolling decides which kernels have an unrolled build, and notes that in the facts.
func (s *source) chooseUnrolling(program *rounding.Program) {
	for i := range s.kernels {
		k, facts := &s.kernels[i], &s.facts.Kernels[i]
		// A kernel with barriers is tuned by hand, and checks keep loads from starting early.
		if facts.Synchronizes || len(facts.Objects) == 0 || len(facts.Gaps) > 0 || len(k.usual) > 0 || k.AlwaysChecks {
			continue
		}
		loops := s.survey.LongLoops(k.Kernel)
		// Whatever restrict might do to a rounding, so might any other change to the code around it.
		if len(loops) == 0 || len(k.restricted) == 0 && !program.AllowsRestrict(k.Tree) {
			continue
		}
		if loops = withoutSensitive(k.Tree, loops); len(loops) == 0 {
			continue
		}
		unrollable := &reading.Unrollable{}
		for _, loop := range loops {
			unrollable.Bounds = append(unrollable.Bounds, loop.Bounds...)
			unrollable.IsAlwaysLong = unrollable.IsAlwaysLong || len(loop.Bounds) == 0
		}
		slices.Sort(unrollable.Bounds)
		unrollable.Bounds = slices.Compact(unrollable.Bounds)
		k.longLoops, facts.Unrollable = loops, unrollable
	}
}

// withoutSensitive drops the loops in which a compiler that knew the counter might round otherwise.
// It may come to know it in a block, if it can tell that there is only one.
func withoutSensitive(kernel *syntax.Function, loops []instrument.LongLoop) []instrument.LongLoop {
	var params []*syntax.Var
	for _, param := range kernel.Params {
		if param.Type.IsInteger() {
			params = append(params, param)
		}
	}
	uses, ok := rounding.SensitiveUses(kernel, params)
	isSensitive := map[*syntax.Var]bool{}
	for _, use := range uses {
		isSensitive[use.Var] = true
	}
	return slices.DeleteFunc(loops, func(l instrument.LongLoop) bool {
		return !ok || slices.ContainsFunc(l.Bounds, func(param int) bool { return isSensitive[kernel.Params[param]] })
	})
}
