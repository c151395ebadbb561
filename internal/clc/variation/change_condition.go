package variation

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

const anyChange = effects(ByOption | InPrecision | ByDevice)

// branchVertices tells under what change a branch could be decided otherwise.
type branchVertices struct {
	// decision covers its own condition and those of the earlier branches.
	decision vertex
	// reading is whether its text is read. For a branch that was, this also covers
	// the branches around it.
	reading vertex
}

// linkConditions makes each branch depend on the macros that it tests, and each
// macro on the branches that set it.
func (c *Changes) linkConditions() {
	for _, cond := range c.unit.Conditions {
		c.branches[cond] = &branchVertices{}
	}
	for name, history := range c.unit.Histories {
		if len(history.Conditions) > 0 || history.InsideGuard {
			c.settings[name] = c.settingsVertex(name, history)
		}
	}
	for _, cond := range c.unit.Conditions {
		b := c.branches[cond]
		b.reading.dependOn(&b.decision, anyChange)
		if cond.Previous != nil {
			b.decision.dependOn(&c.branches[cond.Previous].decision, anyChange)
		}
		if cond.Outer != nil && !cond.Skipped {
			b.reading.dependOn(&c.branches[cond.Outer].reading, anyChange)
		}
		for _, repeat := range cond.Repeats {
			b.reading.dependOn(&c.branches[repeat].reading, anyChange)
		}
		c.linkTests(&b.decision, cond)
	}
}

func (c *Changes) settingsVertex(name lex.Sym, history *cpp.MacroHistory) *vertex {
	v := &vertex{}
	for _, cond := range history.Conditions {
		v.dependOn(&c.branches[cond].reading, anyChange)
	}
	if history.InsideGuard {
		v.add(effects(ByOption))
	}
	// A file that holds only a macro's default looks like one with an include guard.
	if history.IsGuard {
		v.add(effects(c.initialState(name)))
	}
	return v
}

func (c *Changes) linkTests(decision *vertex, cond *cpp.Condition) {
	if cond.HasWideChar {
		decision.add(effects(ByDevice))
	}
	for _, test := range cond.Tests {
		if settings := c.settings[test.Name]; settings != nil {
			decision.dependOn(settings, anyChange)
		}
		if !test.SetInSource {
			decision.add(effects(c.initialState(test.Name)))
		}
	}
}

// initialState returns what could change the meaning that a macro's name has at the
// start of the program.
func (c *Changes) initialState(name lex.Sym) Change {
	history := c.unit.Histories[name]
	mayBeDevices := mayBeDeviceMacro(c.unit.Set.Spelling(name))
	switch {
	case history == nil, history.Predefined:
		return ByDevice
	case history.SetByOption && (history.DefinedByOption || !mayBeDevices):
		return ByOption
	case len(history.Defs) == 0, mayBeDevices:
		return ByDevice
	}
	return ByOption
}

// devicePrefixes holds the beginnings of the names that compilers and drivers define.
var devicePrefixes = strings.Fields(`_ cl_ cles_ CL FP_ FLT_ DBL_ HALF_ ATOMIC_ POCL_ LLVM_ memory_`)

// deviceNames holds other names that some compiler defines, or that it has as keywords.
var deviceNames = wordSet(`inline static kernel local read_only write_only read_write true false offsetof
linux unix i386 WIN32 WIN64 NDEBUG ptrdiff_t intptr_t uintptr_t`)

// mayBeDeviceMacro reports whether a device's compiler plausibly defines a name.
func mayBeDeviceMacro(name string) bool {
	if deviceNames[name] || isKeyword(name) || IsLibraryFunction(name) || builtin.Lookup(name) != nil {
		return true
	}
	if new(syntax.Types).PredefinedType(name) != nil {
		return true
	}
	return slices.ContainsFunc(devicePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// reading returns under what change a branch that was read could be skipped, or
// one that was skipped could be read. cond may be nil.
func (c *Changes) reading(cond *cpp.Condition) Change {
	if cond == nil {
		return 0
	}
	return Change(c.branches[cond].reading.effects)
}

// absence returns under what change a device could have the token at an index, but
// not what lies in a branch that was read.
func (c *Changes) absence(cond *cpp.Condition, index int) Change {
	if cond.Encloses(index, index+1) {
		return 0
	}
	return c.reading(cond)
}

// Absence returns under what change a device could have some token of s, but not
// the one at an index.
func (c *Changes) Absence(index int, s Span) Change {
	if cond := c.unit.ConditionAt(index); !cond.Encloses(s.From, s.To) {
		return c.reading(cond)
	}
	return 0
}

// event returns under what change the tokens around an event could differ. A
// branch with no tokens, such as one that holds only a pragma, changes none.
func (c *Changes) event(e cpp.BranchEvent) Change {
	switch {
	case e.Kind == cpp.SkippedText, e.Kind == cpp.RepeatedInclude:
		return c.reading(e.Condition)
	case e.Condition.From < e.Condition.To:
		return Change(c.branches[e.Condition].decision.effects)
	}
	return 0
}

// Packing returns what could change the packing of structs.
func (c *Changes) Packing() Change { return c.packing }

func (c *Changes) examinePacking() Change {
	if c.unit.Packing.UsesMacros || c.unit.MayPackByOperator() {
		return ByDevice
	}
	var change Change
	for _, cond := range c.unit.Packing.Conditions {
		change |= c.reading(cond)
	}
	return change
}
