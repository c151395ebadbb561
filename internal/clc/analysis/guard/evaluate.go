package guard

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// evaluate returns what is known about x. It fails if x may have an effect.
func (p *prover) evaluate(x syntax.Expr) value {
	p.enter(x)
	defer p.leave()
	switch x := x.(type) {
	case *syntax.Const:
		if v, ok := p.values[p.sym(x.From)]; ok {
			p.doubt(x.From, "an enumerator hides the variable of this name")
			return v
		}
		return p.constant(x)
	case *syntax.Builtin:
		return value{}
	case *syntax.Name:
		return p.values[p.sym(x.From)]
	case *syntax.Paren:
		return p.evaluate(x.X)
	case *syntax.Cast:
		return p.cast(x)
	case *syntax.Unary:
		return lanewise(x.T, p.evaluate(x.X), value{}, func(t *syntax.Type, v, _ value) value { return unary(x.Op, t, v) })
	case *syntax.Binary:
		if x.Op == lex.AndAnd || x.Op == lex.OrOr {
			return p.evaluateBranches(x.X, x.Y)
		}
		return p.binary(x.Op, x.T, p.evaluate(x.X), p.evaluate(x.Y))
	case *syntax.Conditional:
		return p.evaluateBranches(x.Cond, x.Then, x.Else)
	case *syntax.Call:
		return p.call(x)
	case *syntax.VectorLiteral:
		return p.vectorLiteral(x)
	case *syntax.Swizzle:
		return swizzle(p.evaluate(x.X), x.Lanes)
	case *syntax.InitList:
		v := value{}
		for _, elem := range x.Elems {
			v.dependsOn |= p.evaluate(elem.Value).dependsOn
		}
		return v
	case *syntax.Member:
		v := p.evaluate(x.X)
		if v.kind == aggregate {
			return argument(v.arg.Select(x.Name, x.Offset), x.T)
		}
		if x.Arrow {
			p.noteRisk(v)
		}
		return v.forget()
	case *syntax.Index:
		return p.noteRisk(p.evaluateAll(x.X, x.I))
	case *syntax.Deref:
		return p.noteRisk(p.evaluateAll(x.X))
	case *syntax.AddressOf:
		return p.address(x.X)
	}
	p.fail(x.Tokens().From, effectBeforeGuard)
	return value{}
}

// evaluateAll returns an unknown value that depends on some expressions, which may be nil.
func (p *prover) evaluateAll(list ...syntax.Expr) value {
	v := value{}
	for _, x := range list {
		if x != nil {
			v.dependsOn |= p.evaluate(x).dependsOn
		}
	}
	return v
}

// evaluateBranches is evaluateAll for a condition and the operands that it chooses among.
func (p *prover) evaluateBranches(condition syntax.Expr, operands ...syntax.Expr) value {
	v, testedID := p.evaluate(condition), p.seen.testsID
	p.seen.testsID = testedID || v.dependsOn != 0
	v = mixture(v, p.evaluateAll(operands...))
	p.seen.testsID = testedID
	return v
}

// noteRisk notes a read of memory at an address, or a division by a divisor, and
// returns that operand. What every work-item does alike is no worse in an extra one.
func (p *prover) noteRisk(operand value) value {
	if operand.dependsOn != 0 || p.seen.testsID {
		p.seen.mayFault = true
	}
	return operand
}

// address evaluates the address of x.
func (p *prover) address(x syntax.Expr) value {
	if syntax.SpaceOf(x) == syntax.Private {
		p.seen.addressTaken = x.Tokens().From
		// By the time that it is read through the pointer, the variable may hold an id.
		return value{dependsOn: onID | p.evaluate(x).dependsOn}
	}
	if element, ok := syntax.Unparen(x).(*syntax.Index); ok {
		return p.evaluateAll(element.X, element.I)
	}
	return p.evaluateAll(x)
}

// argument returns the value of a parameter, or of a part of one.
func argument(arg *launchexpr.Arg, t *syntax.Type) value {
	switch {
	case len(arg.Text) > maxFormulaBytes:
	case t.Kind == syntax.Integer:
		arg.Bits, arg.Signed = 8*t.Size, t.Signed
		return numberOf(input(arg, arg.Param, t, arg.Range()))
	case t.IsRecord(), t.Kind == syntax.Image:
		return value{kind: aggregate, arg: arg}
	case t.Kind == syntax.Vector && t.Elem.Kind == syntax.Integer && t.Len <= 16:
		lanes := make([]value, t.Len)
		for i := range lanes {
			name := fmt.Sprintf("s%x", i)
			if t.Len <= 4 {
				name = "xyzw"[i : i+1]
			}
			lanes[i] = argument(arg.Select(name, i*t.Elem.Size), t.Elem)
		}
		return vectorOf(lanes)
	}
	return value{}
}

// numberOf returns the value of a formula, which may be nil.
func numberOf(f *formula) value {
	if f == nil {
		return value{}
	}
	return value{kind: number, formula: f}
}

func (p *prover) cast(x *syntax.Cast) value {
	if x.X.Type().Kind == syntax.Array {
		return p.address(x.X)
	}
	v := p.evaluate(x.X)
	t := p.castType(x, x.Implicit)
	if x.T.Kind == syntax.Vector && x.X.Type().Kind != syntax.Vector {
		return splat(v.convert(&declaredType{x.T.Elem, t.TypeName}), x.T.Len)
	}
	if v.kind == vector && x.X.Type() != x.T {
		return v.forget()
	}
	return v.convert(t)
}

// castType returns the type of a cast or a vector literal.
func (p *prover) castType(x syntax.Expr, isImplicit bool) *declaredType {
	t := &declaredType{Type: x.Type()}
	if open := x.Tokens().From; !isImplicit && p.sym(open) == '(' {
		t.TypeName = p.typeNameIn(open)
	}
	return t
}

// typeNameIn describes the type in the parentheses that open at an index. Unless it is
// made only of words, it is unknown.
func (p *prover) typeNameIn(open int) clc.TypeName {
	unknown, end := clc.TypeName{Unknown: true}, int(p.parser.Match[open])
	if !p.startsType(open + 1) {
		return unknown
	}
	for i := open + 1; i < end; i++ {
		if word := p.word(i); word == "" || word == "typeof" {
			return unknown
		}
	}
	if name := p.declarations.TypeName(open + 1); name.End == end {
		return name
	}
	return unknown
}

// splat returns a vector that has v in every lane.
func splat(v value, length int) value {
	lanes := make([]value, length)
	for i := range lanes {
		lanes[i] = v
	}
	return vectorOf(lanes)
}

func (p *prover) vectorLiteral(x *syntax.VectorLiteral) value {
	var lanes []value
	for _, elem := range x.Elems {
		v := p.evaluate(elem)
		if elem.Type().Kind != syntax.Vector {
			lanes = append(lanes, v)
			continue
		}
		for i := range elem.Type().Len {
			lanes = append(lanes, v.lane(i))
		}
	}
	v := vectorOf(lanes)
	if len(lanes) == 1 && !x.Braces {
		v = splat(lanes[0], x.T.Len)
	}
	return v.convert(p.castType(x, false))
}

func swizzle(v value, selected []int) value {
	if len(selected) == 1 {
		return v.lane(selected[0])
	}
	lanes := make([]value, len(selected))
	for i, lane := range selected {
		lanes[i] = v.lane(lane)
	}
	return vectorOf(lanes)
}
