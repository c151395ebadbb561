package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// target is where a pointer points, if a condition holds.
type target struct {
	// param is the kernel's parameter, or null or elsewhere.
	param int
	// offset is in bytes.
	offset bounds.Ref
	cond   bounds.Ref
}

const (
	null      = -1
	elsewhere = -2
)

// onlyTarget returns where v points, if that is always into one parameter.
func (v *value) onlyTarget() (target, bool) {
	if len(v.targets) != 1 {
		return target{}, false
	}
	return v.targets[0], v.targets[0].param >= 0
}

func (m *machine) chooseTargets(cond bounds.Ref, then, otherwise []target) []target {
	var all []target
	for _, t := range then {
		t.cond = m.And(cond, t.cond)
		all = append(all, t)
	}
	for _, t := range otherwise {
		t.cond = m.And(m.Not(cond), t.cond)
		i := slices.IndexFunc(all, func(other target) bool { return other.param == t.param })
		if i < 0 {
			all = append(all, t)
			continue
		}
		all[i].offset, all[i].cond = m.Select(bounds.Int64, cond, all[i].offset, t.offset), m.Or(all[i].cond, t.cond)
	}
	return all
}

// advance returns a pointer moved by count elements of a type.
func (m *machine) advance(p *value, count bounds.Ref, elem *syntax.Type) *value {
	switch {
	case elem.Kind == syntax.Void:
		return m.advanceBytes(p, count)
	case elem.Size == 0:
		return m.advanceBytes(p, m.unknownNode(bounds.Int64, fromOther))
	}
	return m.advanceBytes(p, m.Binary(bounds.Mul, bounds.Uint64, count, m.Const(int64(elem.Size))))
}

func (m *machine) advanceBytes(p *value, bytes bounds.Ref) *value {
	moved := &value{targets: slices.Clone(p.targets)}
	for i := range moved.targets {
		t := &moved.targets[i]
		t.offset = m.Binary(bounds.Add, bounds.Uint64, t.offset, bytes)
	}
	return moved
}

// isNotNull returns the condition that a pointer is not NULL, as that of an empty
// buffer is. Local memory may start at address 0.
func (m *machine) isNotNull(p *value) bounds.Ref {
	result := bounds.False
	for _, t := range p.targets {
		var cond bounds.Ref
		switch {
		case t.offset != bounds.Zero, t.param == elsewhere, t.param >= len(m.kernel.Params), t.param >= 0 && m.spaceOf(t.param) == syntax.Local:
			cond = m.unknownNode(bounds.Bool, fromOther)
		case t.param != null:
			cond = m.NonZero(m.Add(bounds.Node{Op: bounds.BufferSize, Type: bounds.Int64, Param: int32(t.param)}))
		}
		result = m.Or(result, m.And(t.cond, cond))
	}
	return result
}

func (m *machine) spaceOf(param int) syntax.Space {
	if param >= len(m.kernel.Params) {
		return m.objects[param].Space
	}
	return m.objects[param].Type.Space
}

func isNull(x operand) bool {
	if x.t.Kind == syntax.Integer {
		return x.node == bounds.Zero
	}
	return len(x.targets) == 1 && x.targets[0] == target{param: null, cond: bounds.True}
}

// pointerBinary applies an operator to operands of which one at least is a pointer.
// t is the type of the result.
func (m *machine) pointerBinary(op lex.Sym, t *syntax.Type, x, y operand) *value {
	isOffset := op == '+' || op == '-'
	switch {
	case op == '+' && x.t.Kind != syntax.Pointer, (op == lex.Equal || op == lex.NotEqual) && isNull(x) && !isNull(y):
		return m.pointerBinary(op, t, y, x)
	case isOffset && x.t.Kind == syntax.Pointer && y.t.Kind != syntax.Pointer:
		count := m.integerOf(y)
		if op == '-' {
			count = m.Binary(bounds.Sub, bounds.Uint64, bounds.Zero, count)
		}
		return m.advance(x.value, count, x.t.Elem)
	case op == lex.NotEqual && isNull(y):
		return &value{node: m.truth(x.value, x.t)}
	case op == lex.Equal && isNull(y):
		return &value{node: m.Not(m.truth(x.value, x.t))}
	}
	a, aKnown := x.onlyTarget()
	b, bKnown := y.onlyTarget()
	switch {
	case !aKnown || !bKnown || a.param != b.param:
	case isComparison(op):
		return &value{node: m.compare(op, bounds.Int64, a.offset, b.offset)}
	case op == '-' && x.t.Elem.Size > 0:
		bytes := m.Binary(bounds.Sub, bounds.Int64, a.offset, b.offset)
		return &value{node: m.Binary(bounds.Div, bounds.Int64, bytes, m.Const(int64(x.t.Elem.Size)))}
	}
	if isComparison(op) {
		return &value{node: m.unknownNode(bounds.Bool, fromOther)}
	}
	return m.unknown(t, fromOther)
}

// integerOf returns the node of an operand that should be an integer.
func (m *machine) integerOf(x operand) bounds.Ref {
	if x.t.IsInteger() {
		return x.node
	}
	return m.unknownNode(bounds.Int64, fromOther)
}
