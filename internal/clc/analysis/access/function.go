package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// layout gives a slot to each variable of a function that is followed. Those whose
// address is taken are not, since any pointer could change them.
type layout struct {
	slots map[*syntax.Var]int
	types []*syntax.Type // by slot
}

// resultSlot holds what the function returns.
const resultSlot = 0

func (a *Analyzer) layoutOf(f *syntax.Function) *layout {
	if l := a.layouts[f]; l != nil {
		return l
	}
	variables := append([]*syntax.Var(nil), f.Params...)
	addressTaken := map[*syntax.Var]bool{}
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		if decl, ok := n.(*syntax.Decl); ok {
			for _, v := range decl.Vars {
				variables = append(variables, v.Var)
			}
		}
		if object, isWrite := syntax.ExposedObject(n); object != nil && !isWrite {
			addressTaken[syntax.RootVariable(object)] = true
		}
		return true
	})
	l := &layout{slots: map[*syntax.Var]int{}, types: []*syntax.Type{resultSlot: f.Result}}
	for _, v := range variables {
		if !v.Shared && !addressTaken[v] {
			l.slots[v], l.types = len(l.types), append(l.types, v.Type)
		}
	}
	if a.layouts == nil {
		a.layouts = map[*syntax.Function]*layout{}
	}
	a.layouts[f] = l
	return l
}

// frame is a call that is running.
type frame struct {
	*syntax.Function
	*layout
	caller *frame
	args   []*value
	// These hold the states of the work-items that have left the function, the innermost
	// loop or switch, and the innermost loop's iteration.
	returns, breaks, continues []state
}

// run runs a function, and returns its result.
func (m *machine) run(f *syntax.Function, args []*value) *value {
	before := m.state
	m.frame = &frame{Function: f, layout: m.layoutOf(f), caller: m.frame, args: args}
	m.variables = make([]*value, len(m.frame.types))
	for i, param := range f.Params {
		m.declare(param, args[i])
	}
	if f.Varies < f.Body.To {
		m.escapeArgs(args, max(f.Varies, 0), reasonVaries)
	}
	m.execute(f.Body)
	m.returnValue(m.unknown(f.Result, fromOther))
	m.join(m.frame.returns...)
	result := m.variables[resultSlot]
	m.state, m.frame = before, m.frame.caller
	if result == nil {
		return m.unknown(f.Result, fromOther)
	}
	return result
}

// escapeArgs is for code that is not followed. It can reach what its arguments point to,
// and any variable that it names. It may also hold one of the kernel's assumptions.
func (m *machine) escapeArgs(args []*value, index int, reason string) {
	if m.assumes(m.kernel) {
		m.noteAssumption(bounds.False, index)
	}
	for i := len(m.kernel.Params); i < len(m.objects) && m.running(); i++ {
		m.lose(i, index, reason)
	}
	for _, arg := range args {
		m.escape(arg, index, reason)
	}
}

// declare gives a variable its first value.
func (m *machine) declare(v *syntax.Var, initial *value) {
	if slot, ok := m.frame.slots[v]; ok {
		m.variables[slot] = initial
	} else {
		m.escape(initial, v.Index, reasonStored)
	}
}

func (m *machine) returnValue(v *value) {
	if m.running() {
		left := m.leave()
		clear(left.variables)
		left.variables[resultSlot] = v
		m.frame.returns = append(m.frame.returns, left)
	}
}

// giveUp stops following the work-items that get here, until the function returns.
func (m *machine) giveUp(index int, reason string) {
	m.escapeArgs(m.frame.args, index, reason)
	m.returnValue(m.unknown(m.frame.Result, fromOther))
}

// enter reports whether a statement or expression should be run.
func (m *machine) enter(n syntax.Node) bool {
	m.workLeft--
	tokens := n.Tokens()
	varies := tokens.To > m.frame.Varies
	switch n.(type) {
	case *syntax.Block, *syntax.If, *syntax.Loop: // Their first parts may be the same on every device.
		varies = tokens.From >= m.frame.Varies
	}
	switch {
	case !m.running():
	case varies:
		m.giveUp(m.frame.Varies, reasonVaries)
	case m.workLeft < 0:
		m.giveUp(tokens.From, reasonTooLarge)
	}
	return m.running()
}

func (m *machine) call(x *syntax.Call) *value {
	if builtin.Called(x).Is(builtin.Assumes) {
		m.assume(x)
		return m.unknown(x.T, fromOther)
	}
	operands, args := make([]operand, len(x.Args)), make([]*value, len(x.Args))
	for i, arg := range x.Args {
		operands[i] = m.operand(arg)
		args[i] = operands[i].value
	}
	switch f := x.Func; {
	case !m.running():
	case x.IsBuiltin:
		return m.builtin(x, operands)
	case x.IsForeign: // It is not in the source, so it can name none of the variables.
		for _, arg := range args {
			m.escape(arg, x.From, reasonPassed)
		}
	case f != nil && len(m.layoutOf(f).types) > slotsPerWork*m.workLeft:
		m.escapeArgs(args, x.From, reasonTooLarge)
	case f != nil && len(args) == len(f.Params) && m.canRun(f):
		if len(m.objectIndex) > 0 || isWorthRunning(f, args) || m.assumes(f) {
			return m.run(f, args)
		}
	default:
		m.escapeArgs(args, x.From, reasonPassed)
	}
	return m.unknown(x.T, fromOther)
}

// canRun reports whether a call of f is neither recursive nor too deep.
func (m *machine) canRun(f *syntax.Function) bool {
	depth := 0
	for running := m.frame; running != nil; running = running.caller {
		if running.Function == f {
			return false
		}
		depth++
	}
	return depth < maxCallDepth
}

// isWorthRunning reports whether a call could make an access, give an index, or pass
// on a value that was read. Most functions of floats do none of these.
func isWorthRunning(f *syntax.Function, args []*value) bool {
	result := f.Result
	if result.Kind == syntax.Vector {
		result = result.Elem
	}
	if result.Kind != syntax.Float && result.Kind != syntax.Void {
		return true
	}
	for _, arg := range args {
		if arg.holdsPointerOrRead() {
			return true
		}
	}
	return false
}

func (v *value) holdsPointerOrRead() bool {
	found := len(v.reads) > 0
	for _, t := range v.targets {
		found = found || t.param >= 0
	}
	for _, lane := range v.lanes {
		found = found || len(lane.reads) > 0
	}
	return found
}
