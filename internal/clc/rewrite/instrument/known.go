package instrument

import (
	"math"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/integer"
)

// knownValues holds what is known about the variables of a function in any launch: that of
// those which are set only once, and of the counters of simple loops. It proves accesses such as
// table[x & 255] and state->words[3], however large the kernel around them is.
type knownValues struct {
	of map[*syntax.Var]knowledge
	// learned lists the keys of that map, and sinceSwitch is the index of the first that was
	// declared in the innermost switch.
	learned     []*syntax.Var
	sinceSwitch int
}

// knowledge is the values and the factor of an integer, or the room of a pointer.
type knowledge struct {
	values integer.Range
	factor int // see factorOf
	room   int
}

// smallOffsets holds the offsets that can be multiplied by the size of any type.
var smallOffsets = integer.Range{High: math.MaxInt32}

// advance returns v moved by any of some numbers of elements.
func (v value) advance(counts integer.Range, elementSize int) value {
	if !smallOffsets.Contains(counts) || elementSize == 0 || elementSize > math.MaxInt32 {
		return value{pointer: v.pointer, skew: v.skew}
	}
	return value{v.pointer, max(v.room-int(counts.High)*elementSize, 0), v.skew}
}

// holds reports whether so many bytes surely lie in the object of v. A size of 0 is not known.
func (v value) holds(size int) bool { return 0 < size && size <= v.room }

func (k *knownValues) learn(v *syntax.Var, what knowledge) {
	if k.of == nil {
		k.of = map[*syntax.Var]knowledge{}
	}
	k.of[v], k.learned = what, append(k.learned, v)
}

// inSwitch calls a function that follows the body of a switch.
func (k *knownValues) inSwitch(follow func()) {
	outer := k.sinceSwitch
	k.sinceSwitch = len(k.learned)
	follow()
	k.sinceSwitch = outer
}

// atCase forgets the variables whose initializers a jump to a case label passes by.
func (k *knownValues) atCase() {
	for _, v := range k.learned[k.sinceSwitch:] {
		delete(k.of, v)
	}
	k.learned = k.learned[:k.sinceSwitch]
}

// valuesOf returns the values of a type. An unsigned number of 2⁶³ or more counts as the
// negative one with the same bits, which is how it acts when it is added to a pointer.
func valuesOf(t *syntax.Type) integer.Range {
	if t.Kind != syntax.Integer || t.Size >= 8 {
		return integer.Any
	}
	return integer.OfType(8*t.Size, t.Signed)
}

// within returns some values if a type holds them as they are, and otherwise all of that type's.
func within(t *syntax.Type, values integer.Range) integer.Range {
	if t.Kind == syntax.Integer && valuesOf(t).Contains(values) && (t.Signed || values.Low >= 0) {
		return values
	}
	return valuesOf(t)
}

// maxOperators limits how deep rangeOf looks.
const maxOperators = 12

// rangeOf returns the values that an integer expression can have.
func (k *knownValues) rangeOf(x syntax.Expr) integer.Range { return k.rangeTo(x, maxOperators) }

func (k *knownValues) rangeTo(x syntax.Expr, depth int) integer.Range {
	if depth == 0 || x.Type().Kind != syntax.Integer {
		return valuesOf(x.Type())
	}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Const:
		return within(x.T, integer.Only(x.Int))
	case *syntax.Name:
		if known, ok := k.of[x.Var]; ok {
			return known.values
		}
	case *syntax.Cast:
		return within(x.T, k.rangeTo(x.X, depth-1))
	case *syntax.Conditional:
		if x.Then != nil {
			a, b := k.rangeTo(x.Then, depth-1), k.rangeTo(x.Else, depth-1)
			return integer.Range{Low: min(a.Low, b.Low), High: max(a.High, b.High)}
		}
	case *syntax.Binary:
		return within(x.T, applyOperator(x, k.rangeTo(x.X, depth-1), k.rangeTo(x.Y, depth-1)))
	}
	return valuesOf(x.Type())
}

// applyOperator returns the results of x, before they are cut to its type.
func applyOperator(x *syntax.Binary, a, b integer.Range) integer.Range {
	isShiftCount := integer.Range{High: int64(8*x.T.Size - 1)}.Contains(b)
	var operator string
	switch {
	case x.Op == '&' && a.Low >= 0 && b.Low >= 0:
		return integer.Range{High: min(a.High, b.High)}
	case x.Op == '%' && b.Low > 0 && (a.Low >= 0 || !x.T.Signed):
		return integer.Range{High: b.High - 1}
	case x.Op == '+', x.Op == '-', x.Op == '*', x.Op == '&', x.Op == '|', x.Op == '^', x.Op == '/' && a.Low >= 0 && b.Low > 0:
		operator = string(rune(x.Op))
	case x.Op == lex.Shl && isShiftCount && a.Low >= 0:
		operator = "<<"
	case x.Op == lex.Shr && isShiftCount && a.Low >= 0:
		operator = ">>"
	default:
		return integer.Any
	}
	if results, mayOverflow := a.Apply(operator, b); !mayOverflow {
		return results
	}
	return integer.Any
}

// counterOf returns the variable of a loop such as "for (int i = 0; i < 16; i += 4)", and its
// values in the body, if nothing else changes it. It returns nil for any other loop.
func (k *knownValues) counterOf(s *syntax.Loop) (*syntax.Var, integer.Range) {
	decl, isDecl := s.Init.(*syntax.Decl)
	test, isTest := syntax.Unparen(s.Cond).(*syntax.Binary)
	if !isDecl || !isTest || test.Op != '<' && test.Op != lex.LessEq || len(decl.Vars) == 0 || decl.Vars[0].Init == nil {
		return nil, integer.Any
	}
	counter := decl.Vars[0].Var
	first, limit, step := k.rangeOf(decl.Vars[0].Init), k.rangeOf(test.Y), k.rangeOfStep(s.Post, counter)
	if !names(test.X, counter) || !smallOffsets.Contains(first) || !smallOffsets.Contains(limit) || !smallOffsets.Contains(step) {
		return nil, integer.Any
	}
	last := limit.High
	if test.Op == '<' {
		last--
	}
	if counter.Type.Kind != syntax.Integer || last+step.High > valuesOf(counter.Type).High {
		return nil, integer.Any // It could wrap around.
	}
	if step.Low == step.High && step.Low > 0 && first.Low == first.High && last > first.Low {
		last -= (last - first.Low) % step.Low
	}
	return counter, integer.Range{Low: first.Low, High: max(last, first.Low)}
}

func (k *knownValues) rangeOfStep(x syntax.Expr, counter *syntax.Var) integer.Range {
	if step := stepOf(x, counter); step != nil {
		return k.rangeOf(step)
	}
	return integer.Any
}

// stepOf returns what an expression, which may be nil, adds to a counter. It returns nil if that is not known.
func stepOf(x syntax.Expr, counter *syntax.Var) syntax.Expr {
	switch x := x.(type) {
	case *syntax.IncDec:
		if x.Op == lex.Inc && names(x.X, counter) {
			return &syntax.Const{Typed: syntax.Typed{T: syntax.IntType}, Int: 1}
		}
	case *syntax.Assign:
		if x.Op == '+' && names(x.X, counter) {
			return x.Y
		}
	case *syntax.Binary:
		if x.Op == ',' {
			return stepOf(x.X, counter)
		}
	}
	return nil
}

// names reports whether x is a variable, or that as an integer of no fewer bits.
func names(x syntax.Expr, v *syntax.Var) bool {
	x = syntax.Unparen(x)
	if cast, ok := x.(*syntax.Cast); ok && cast.T.Kind == syntax.Integer && cast.T.Size >= max(v.Type.Size, 4) {
		x = syntax.Unparen(cast.X)
	}
	name, ok := x.(*syntax.Name)
	return ok && name.Var == v
}
