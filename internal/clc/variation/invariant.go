package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// variability says how much a macro may differ between devices. Larger is worse.
type variability uint8

const (
	invariant         variability = iota + 1
	variesInFloatType             // every definition is a floating-point type
	variesFreely
)

// nameVariability returns how much the meaning of a name as a macro may differ.
func (a *Analysis) nameVariability(name lex.Sym) variability {
	history := a.unit.Histories[name]
	conditional := history != nil && history.Conditional
	if !conditional && !a.overridable(name) {
		return invariant
	}
	if history == nil || len(history.Defs) == 0 {
		return variesFreely
	}
	for _, m := range history.Defs {
		if !a.isFloatType(m) {
			return variesFreely
		}
	}
	return variesInFloatType
}

// isFloatType reports whether a macro stands for a floating-point scalar or vector type.
func (a *Analysis) isFloatType(m *cpp.Macro) bool {
	if m.FunctionLike || len(m.Body) != 1 {
		return false
	}
	elem, _ := lex.SplitVector(a.unit.Set.Spelling(m.Body[0].Sym))
	return elem == "half" || elem == "float" || elem == "double"
}

// expansionVariability returns the worst variability of the names that an
// invocation involves.
func (a *Analysis) expansionVariability(e *cpp.Expansion) variability {
	worst := a.expansionCache[e]
	if worst != 0 {
		return worst
	}
	worst = invariant
	if e.HasDirective {
		worst = variesFreely
	}
	for _, name := range e.Macros {
		worst = max(worst, a.nameVariability(name))
		// A name in the macro's body may be a macro only on other devices, and
		// may be missing from the result because it was pasted or dropped.
		if history := a.unit.Histories[name]; history != nil && worst != variesFreely {
			worst = max(worst, a.definitionsVariability(history))
		}
	}
	for _, t := range e.Source {
		if t.Kind == lex.Ident {
			worst = max(worst, a.nameVariability(t.Sym))
		}
	}
	a.expansionCache[e] = worst
	return worst
}

// definitionsVariability returns the worst variability of the names in the
// definitions of a macro.
func (a *Analysis) definitionsVariability(history *cpp.MacroHistory) variability {
	worst, ok := a.definitionsCache[history]
	if !ok {
		for _, m := range history.Defs {
			for i, t := range m.Body {
				if t.Kind == lex.Ident && !m.IsParam(i) {
					worst = max(worst, a.nameVariability(t.Sym))
				}
			}
		}
		a.definitionsCache[history] = worst
	}
	return worst
}

// Invariant reports whether every device sees the same tokens in [from, to), apart from the
// choice of floating-point types. Conditionals before the first token do not count.
func (a *Analysis) Invariant(from, to int) bool {
	if len(a.unit.BranchEventsIn(from+1, to)) > 0 {
		return false
	}
	expansions := a.unit.ExpansionsIn(from, to)
	for i := range expansions {
		if a.expansionVariability(&expansions[i]) == variesFreely {
			return false
		}
	}
	for _, t := range a.unit.Tokens[from:to] {
		if t.Kind == lex.Ident && a.nameVariability(t.Sym) == variesFreely {
			return false
		}
	}
	return true
}

// FromVaryingMacro reports whether a token comes from an invocation that another
// device may expand differently.
func (a *Analysis) FromVaryingMacro(index int) bool {
	expansions := a.unit.ExpansionsIn(index, index+1)
	last := len(expansions) - 1
	return last >= 0 && int(expansions[last].To) > index && a.expansionVariability(&expansions[last]) != invariant
}

// overridable reports whether build options given at run time may define a macro:
// an option already sets it, or the program tests whether it is defined.
func (a *Analysis) overridable(name lex.Sym) bool {
	history := a.unit.Histories[name]
	if history != nil && history.SetByOption {
		return true
	}
	if history != nil && history.Predefined {
		return false
	}
	return a.unit.TestedForDefinition(name)
}
