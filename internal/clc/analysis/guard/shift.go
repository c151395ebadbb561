package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/integer"
)

// shiftID applies an operator to an id and a number, where the result has a shift: the "first" of
// get_global_id(0) + first, or the -1 of get_global_id(0) - 1.
func shiftID(op lex.Sym, id, n value) value {
	operand := n.formula
	if n.pointerSized {
		operand = n.onEveryDevice()
	}
	if op != '+' && op != '-' {
		// The id and its shift are multiplied apart.
		if id = scaleID(op, id, n.formula.settled()); id.kind == unknown {
			return id
		}
		return id.withShift(exactly(op, id.shift, operand.settled()))
	}
	sum := id.shift
	switch {
	case sum != nil:
		sum = exactly(op, sum, operand)
	case id.offset != 0:
		sum = exactly(op, constant(id.offset), operand)
	case op == '-':
		sum = operand.negated()
	default:
		sum = operand
	}
	id.offset = 0
	return id.withShift(sum.withType(n.formula.typ))
}

// withShift returns an id with another shift. Nothing is known of it if that is nil.
func (v value) withShift(shift *formula) value {
	if shift == nil {
		return v.forget()
	}
	v.shift = shift
	return v
}

// settled returns a value that has not wrapped around in its type, as [formula.settled] does.
// Only an id with a shift changes.
//
// The sum of an id and its shift must fit the type, but the limit on the id cannot depend on the
// arguments. So the shift may take up to half of the type's positive numbers, and the id has the rest.
func (v value) settled() value {
	if v.shift == nil {
		return v
	}
	shift, width := v.shift, 8*v.shift.typ.Size
	if v.pointerSized {
		width = 32
	}
	if shift.isConstant() {
		shift = shift.settled()
	}
	values := integer.OfType(width, v.shift.typ.Signed)
	if shift = shift.within(integer.Range{Low: values.Low, High: values.High / 2}); shift == nil {
		return v.forget()
	}
	return v.withShift(shift).fitting(uint64(values.High - max(shift.High, 0)))
}
