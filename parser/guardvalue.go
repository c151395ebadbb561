package parser

import (
	"math"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// abstractValue is what the prover knows of a variable or expression.
type abstractValue struct {
	kind valueKind
	// index is the dimension of a globalID, or the parameter of a paramValue.
	index int
	// limit is, for a globalID, the largest id that no conversion so far has
	// changed. For a paramValue it is the largest value of the parameter.
	limit uint64
	lanes []abstractValue
	// declaredType is the type of a local variable, if every device agrees on it.
	declaredType *typeNode
}

type valueKind uint8

const (
	unknownValue valueKind = iota
	globalID               // the result of get_global_id
	paramValue             // an integer parameter, as it was passed
	vectorValue            // a vector whose lanes are tracked
)

// convert returns what is still known about a value after conversion to t. A nil t
// is a type that may differ between devices.
func (v abstractValue) convert(t *typeNode) abstractValue {
	switch {
	case t == nil:
		return abstractValue{}
	case v.kind == vectorValue && t.Kind == Vector && t.Len == len(v.lanes):
		out := abstractValue{kind: vectorValue}
		for _, lane := range v.lanes {
			out.lanes = append(out.lanes, lane.convert(t.elem.typeNode))
		}
		return out
	case v.kind == globalID && t.isInteger():
		return abstractValue{kind: globalID, index: v.index, limit: min(v.limit, t.maxValue())}
	case v.kind == paramValue && t.isInteger() && t.alwaysHolds(v.limit):
		return abstractValue{kind: paramValue, index: v.index, limit: v.limit}
	}
	return abstractValue{}
}

// alwaysHolds reports whether an integer type can hold a value on every device.
func (n *typeNode) alwaysHolds(value uint64) bool {
	// The integer types that cannot be passed by value are size_t and its
	// relatives, which may have only 32 bits.
	if n.byValueErr != nil && value > math.MaxUint32 {
		return false
	}
	return value <= n.maxValue()
}

// isType reports whether a token starts a type name, and no variable shadows it.
func (g *prover) isType(t lex.Token) bool {
	_, hidden := g.values[t.Sym]
	return !hidden && g.startsType(t)
}

func (g *prover) isCast(open int) bool {
	return g.tokenAt(open).Sym == '(' && g.isType(g.tokenAt(open+1))
}

// stripParens takes the parentheses off [from, to).
func (g *prover) stripParens(from, to int) (int, int) {
	for from < to && g.Tokens[from].Sym == '(' && g.skipToken(from) == to {
		from, to = from+1, to-1
	}
	return from, to
}

// evaluate returns what is known about the expression in [from, to). If the result
// is not unknownValue, the expression has no side effects.
func (g *prover) evaluate(from, to int) abstractValue {
	g.Enter()
	defer g.Leave()
	from, to = g.stripParens(from, to)
	v := g.values[g.tokenAt(from).Sym]
	switch length := to - from; {
	case length == 1:
		return v
	case length == 3 && v.kind == vectorValue && g.Tokens[from+1].Sym == '.':
		return v.lane(g.Set.Spelling(g.Tokens[from+2].Sym))
	case length == 4 && g.callsGlobalID(from, to):
		return g.globalID(g.Tokens[from+2])
	case length > 3 && g.isCast(from):
		return g.cast(from, to)
	}
	return abstractValue{}
}

// lane returns the lane of a vector that a name such as "x" or "s1" selects.
func (v abstractValue) lane(name string) abstractValue {
	for i := range min(len(v.lanes), 4) {
		if name == "xyzw"[i:i+1] || name == "s"+"0123"[i:i+1] {
			return v.lanes[i]
		}
	}
	return abstractValue{}
}

// callsGlobalID reports whether [from, to) is a call of OpenCL's own get_global_id.
func (g *prover) callsGlobalID(from, to int) bool {
	name := g.Tokens[from]
	return g.word(name) == "get_global_id" && g.skipToken(from+1) == to && g.isBuiltin(name.Sym)
}

// isBuiltin reports whether no variable or function of the program shadows the
// built-in function of a name.
func (g *prover) isBuiltin(name lex.Sym) bool {
	_, shadowed := g.values[name]
	return !shadowed && g.variation.IsBuiltin(name)
}

// globalID returns the value of get_global_id, if its argument is a literal dimension.
func (g *prover) globalID(argument lex.Token) abstractValue {
	digit := strings.TrimRight(g.Set.Spelling(argument.Sym), "uU")
	dim := slices.Index([]string{"0", "1", "2"}, digit)
	if dim < 0 {
		return abstractValue{}
	}
	g.idsRead[dim] = true
	return abstractValue{kind: globalID, index: dim, limit: math.MaxUint64}
}

// cast evaluates [from, to), which starts with a type in parentheses.
func (g *prover) cast(from, to int) abstractValue {
	operand := g.skipToken(from)
	for _, t := range g.Tokens[from+1 : operand-1] {
		if word := g.word(t); word == "" || word == "typeof" {
			return abstractValue{}
		}
	}
	g.Index = from + 1
	s := g.specifiers()
	if g.Index != operand-1 || !g.isInvariantType(s.baseTypedef) {
		return abstractValue{}
	}
	if s.Kind == Vector && g.tokenAt(operand).Sym == '(' && g.skipToken(operand) == to {
		return g.vectorLiteral(s.typeNode, operand)
	}
	return g.evaluate(operand, to).convert(s.typeNode)
}

// vectorLiteral evaluates the list of lanes in the brackets that open at an index,
// as a vector of type t.
func (g *prover) vectorLiteral(t *typeNode, open int) abstractValue {
	v := abstractValue{kind: vectorValue}
	for from := open + 1; from < int(g.match[open]); {
		to := g.findEither(from, ',', ',')
		lane := g.evaluate(from, to)
		isNumber := to == from+1 && g.Tokens[from].Kind == lex.Number
		if lane.kind != globalID && lane.kind != paramValue && !isNumber {
			return abstractValue{}
		}
		v.lanes, from = append(v.lanes, lane), to+1
	}
	return v.convert(t)
}
