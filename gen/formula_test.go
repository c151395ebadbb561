package gen_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

// This file makes random expressions for directives, and works out their values
// with exact arithmetic. It shares no code with the generator.

type formulaType int

const (
	integerType formulaType = iota
	floatType
	boolType
	illTyped
)

// A formula is an expression with its result for each of the test's calls.
type formula struct {
	text    string
	typ     formulaType
	results []result
}

// A result is the value of a formula, and what happened on the way to it.
type result struct {
	// value is 0 or 1 for a condition. It is nil after an overflow, a division by
	// zero or a shift out of range, when the launch must be refused.
	value *big.Rat
	// large is set if an argument or a truncated float is at the edge of an int or past it, so that
	// the launch may be refused.
	large bool
	// rounded is set if some float may have been rounded, so that the value is not known.
	rounded bool
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

func truth(b bool) *big.Rat {
	if b {
		return whole(1)
	}
	return whole(0)
}

func isFloat32(v *big.Rat) bool {
	_, exact := v.Float32()
	return exact
}

func isLarge(v *big.Rat) bool { return !v.Num().IsInt64() }

// leaf returns a formula whose value in each call is given.
func leaf(text string, typ formulaType, values ...*big.Rat) formula {
	f := formula{text: text, typ: typ}
	for _, v := range values {
		f.results = append(f.results, result{v, typ == integerType && isLarge(v), typ == floatType && !isFloat32(v)})
	}
	return f
}

// derive returns the formula that applies compute to the values of its operands.
func derive(text string, typ formulaType, compute func(v []*big.Rat) *big.Rat, operands ...formula) formula {
	if typ == illTyped || slices.ContainsFunc(operands, func(f formula) bool { return f.typ == illTyped }) {
		return formula{text: text, typ: illTyped}
	}
	inFloats := slices.ContainsFunc(operands, func(f formula) bool { return f.typ == floatType })
	out := formula{text: text, typ: typ}
	for call := range operands[0].results {
		var r result
		var values []*big.Rat
		for _, operand := range operands {
			x := operand.results[call]
			r.large = r.large || x.large
			r.rounded = r.rounded || x.rounded || inFloats && x.value != nil && !isFloat32(x.value)
			values = append(values, x.value)
		}
		if !slices.Contains(values, nil) && !r.rounded {
			r.value = compute(values)
			r.rounded = typ == floatType && (r.value == nil || !isFloat32(r.value))
		}
		if typ == integerType && r.value != nil {
			r.large = r.large || isLarge(r.value) || inFloats && r.value.Num().BitLen() > 62
			if !r.value.Num().IsInt64() {
				r.value = nil
			}
		}
		out.results = append(out.results, r)
	}
	return out
}

// integerOperation returns nil if the operation has no value.
func integerOperation(x *big.Int, op string, y *big.Int) *big.Rat {
	z := new(big.Int)
	switch op {
	case "<<", ">>":
		if !y.IsUint64() || y.Uint64() > 62 {
			return nil
		}
		if op == "<<" {
			return new(big.Rat).SetInt(z.Lsh(x, uint(y.Uint64())))
		}
		return new(big.Rat).SetInt(z.Rsh(x, uint(y.Uint64())))
	case "/", "%":
		if y.Sign() == 0 {
			return nil
		}
	}
	operations := map[string]func(x, y *big.Int) *big.Int{
		"+": z.Add, "-": z.Sub, "*": z.Mul, "/": z.Quo, "%": z.Rem, "&": z.And, "|": z.Or, "^": z.Xor, "&^": z.AndNot,
	}
	return new(big.Rat).SetInt(operations[op](x, y))
}

func arithmetic(x formula, op string, y formula) formula {
	text := fmt.Sprintf("(%s %s %s)", x.text, op, y.text)
	if x.typ == integerType && y.typ == integerType {
		return derive(text, integerType, func(v []*big.Rat) *big.Rat { return integerOperation(v[0].Num(), op, v[1].Num()) }, x, y)
	}
	typ := floatType
	if x.typ == boolType || y.typ == boolType || !slices.Contains([]string{"+", "-", "*", "/"}, op) {
		typ = illTyped
	}
	return derive(text, typ, func(v []*big.Rat) *big.Rat {
		if op == "/" && v[1].Sign() == 0 {
			return nil
		}
		z := new(big.Rat)
		return map[string]func(x, y *big.Rat) *big.Rat{"+": z.Add, "-": z.Sub, "*": z.Mul, "/": z.Quo}[op](v[0], v[1])
	}, x, y)
}

func comparison(x formula, op string, y formula) formula {
	typ := boolType
	if (x.typ == boolType) != (y.typ == boolType) || x.typ == boolType && op != "==" && op != "!=" {
		typ = illTyped
	}
	return derive(fmt.Sprintf("(%s %s %s)", x.text, op, y.text), typ, func(v []*big.Rat) *big.Rat {
		c := v[0].Cmp(v[1])
		return truth(map[string]bool{"<": c < 0, "<=": c <= 0, ">": c > 0, ">=": c >= 0, "==": c == 0, "!=": c != 0}[op])
	}, x, y)
}

// typeIf returns typ if all the operands have the type want.
func typeIf(want, typ formulaType, operands ...formula) formulaType {
	if slices.ContainsFunc(operands, func(f formula) bool { return f.typ != want }) {
		return illTyped
	}
	return typ
}

func logical(x formula, op string, y formula) formula {
	out := derive(fmt.Sprintf("(%s %s %s)", x.text, op, y.text), typeIf(boolType, boolType, x, y),
		func(v []*big.Rat) *big.Rat { return v[1] }, x, y)
	for call := range out.results {
		// When the left side settles it, nothing on the right side may count.
		if left := x.results[call]; left.value != nil && (left.value.Sign() != 0) == (op == "||") {
			out.results[call] = left
		}
	}
	return out
}

func unary(op string, x formula) formula {
	typ := x.typ
	switch {
	case op == "!":
		typ = typeIf(boolType, boolType, x)
	case op == "^":
		typ = typeIf(integerType, integerType, x)
	case x.typ == boolType:
		typ = illTyped
	}
	return derive(op+"("+x.text+")", typ, func(v []*big.Rat) *big.Rat {
		negative := new(big.Rat).Neg(v[0])
		return map[string]*big.Rat{"+": v[0], "-": negative, "^": new(big.Rat).Sub(negative, whole(1)), "!": truth(v[0].Sign() == 0)}[op]
	}, x)
}

func minOrMax(name string, x, y formula) formula {
	return derive(fmt.Sprintf("%s(%s, %s)", name, x.text, y.text), typeIf(integerType, integerType, x, y), func(v []*big.Rat) *big.Rat {
		if name == "min" {
			return slices.MinFunc(v, (*big.Rat).Cmp)
		}
		return slices.MaxFunc(v, (*big.Rat).Cmp)
	}, x, y)
}

func truncation(x formula) formula {
	if x.typ == integerType {
		x.text = "int(" + x.text + ")"
		return x
	}
	return derive("int("+x.text+")", typeIf(floatType, integerType, x), func(v []*big.Rat) *big.Rat {
		return new(big.Rat).SetInt(new(big.Int).Quo(v[0].Num(), v[0].Denom()))
	}, x)
}

// A formulaMaker builds random formulas from its leaves.
type formulaMaker struct {
	*rand.Rand
	leaves map[formulaType][]formula
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// make returns a formula that usually has the type typ, and now and then is ill-typed.
func (m *formulaMaker) make(typ formulaType, depth int) formula {
	if m.IntN(60) == 0 {
		typ = pick(m.Rand, integerType, floatType, boolType)
	}
	if depth <= 0 || m.IntN(8) == 0 {
		return pick(m.Rand, m.leaves[typ]...)
	}
	operand := func(types ...formulaType) formula { return m.make(pick(m.Rand, types...), depth-1-m.IntN(2)) }
	switch choice := m.IntN(10); {
	case typ == boolType && choice < 5:
		op := pick(m.Rand, "<", "<=", ">", ">=", "==", "!=")
		return comparison(operand(integerType, integerType, floatType), op, operand(integerType, integerType, floatType))
	case typ == boolType && choice < 8:
		return logical(operand(boolType), pick(m.Rand, "&&", "||"), operand(boolType))
	case typ == boolType && choice < 9:
		return comparison(operand(boolType), pick(m.Rand, "==", "!="), operand(boolType))
	case typ == boolType:
		return unary("!", operand(boolType))
	case typ == floatType && choice < 4:
		return arithmetic(operand(floatType), pick(m.Rand, "+", "-", "*", "/"), operand(integerType, floatType))
	case typ == floatType && choice < 8:
		return arithmetic(operand(integerType), pick(m.Rand, "+", "-", "*", "/"), operand(floatType))
	case typ == floatType:
		return unary(pick(m.Rand, "+", "-"), operand(floatType))
	case choice < 6:
		op := pick(m.Rand, "+", "-", "*", "/", "/", "%", "&", "|", "^", "&^", "<<", ">>")
		return arithmetic(operand(integerType), op, operand(integerType))
	case choice < 8:
		return minOrMax(pick(m.Rand, "min", "max"), operand(integerType), operand(integerType))
	case choice < 9:
		return unary(pick(m.Rand, "+", "-", "^"), operand(integerType))
	}
	return truncation(operand(integerType, floatType, floatType))
}

// edges returns the least and greatest integers of a size, and some small ones.
func edges(bits uint, signed bool) []*big.Rat {
	values := []*big.Rat{whole(0), whole(1), whole(2), whole(5)}
	if signed {
		return append(values, whole(-1), whole(-1), whole(math.MinInt64>>(64-bits)), whole(math.MaxInt64>>(64-bits)))
	}
	return append(values, new(big.Rat).SetUint64(math.MaxUint64>>(64-bits)))
}
