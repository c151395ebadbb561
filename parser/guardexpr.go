package parser

import (
	"math"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// value is what the prover knows of a variable or expression.
type value struct {
	kind valueKind
	// index is the dimension of an id, or the parameter of a bound.
	index int
	// limit is the largest id that is still exact, or the largest bound.
	limit uint64
	lanes []value
	// variable is the type of a local variable, if every device agrees on it.
	variable *node
}

type valueKind uint8

const (
	other valueKind = iota
	id
	bound
	vector
)

// convert returns what is left of a value in a type, which may be nil.
func (v value) convert(t *node) value {
	switch {
	case t == nil:
	case v.kind == vector && t.Kind == Vector && t.Len == len(v.lanes):
		out := value{kind: vector}
		for _, lane := range v.lanes {
			out.lanes = append(out.lanes, lane.convert(t.elem.node))
		}
		return out
	case !t.isInteger():
	case v.kind == id:
		return value{kind: id, index: v.index, limit: min(v.limit, t.largest())}
	case v.kind == bound && t.largest() >= v.limit && (t.notValue == nil || v.limit <= math.MaxUint32):
		// A size_t may have only 32 bits.
		return value{kind: bound, index: v.index, limit: v.limit}
	}
	return value{}
}

type firmness uint8

const (
	undecided firmness = iota
	firm
	variesByDevice
)

// firmType reports whether a typedef, or nil for a built-in type, is the same on
// every device.
func (p *parser) firmType(sym *symbol) bool {
	var chain []*symbol
	verdict := firm
	for ; sym != nil && verdict == firm; sym = sym.from {
		if sym.firmness != undecided {
			verdict = sym.firmness
			break
		}
		chain = append(chain, sym)
		if sym.span.To == 0 || p.unit.BranchAt(sym.name) != nil || !p.graph.Firm(sym.span) {
			verdict = variesByDevice
		}
	}
	for _, sym := range chain {
		sym.firmness = verdict
	}
	return verdict == firm
}

// isType reports whether a token starts a type that no variable hides.
func (g *prover) isType(t lex.Token) bool {
	_, hidden := g.values[t.Sym]
	return !hidden && g.startsType(t)
}

func (g *prover) isCast(open int) bool { return g.at(open).Sym == '(' && g.isType(g.at(open+1)) }

// unwrap takes the parentheses off [from, to).
func (g *prover) unwrap(from, to int) (int, int) {
	for from < to && g.Toks[from].Sym == '(' && g.after(from) == to {
		from, to = from+1, to-1
	}
	return from, to
}

// operand returns the value of [from, to). One that is known has no effect.
func (g *prover) operand(from, to int) value {
	g.Enter()
	defer g.Leave()
	from, to = g.unwrap(from, to)
	t := g.at(from)
	v, declared := g.values[t.Sym]
	switch n := to - from; {
	case n == 1:
		return v
	case n == 3 && v.kind == vector && g.Toks[from+1].Sym == '.':
		lane := g.Set.Name(g.Toks[from+2].Sym)
		for i := range min(len(v.lanes), 4) {
			if lane == "xyzw"[i:i+1] || lane == "s"+"0123"[i:i+1] {
				return v.lanes[i]
			}
		}
	case n == 4 && !declared && g.word(t) == "get_global_id" && g.after(from+1) == to && g.graph.Builtin(t.Sym):
		digit := strings.TrimRight(g.Set.Name(g.Toks[from+2].Sym), "uU")
		if dim := strings.Index("012", digit); dim >= 0 && len(digit) == 1 && g.Toks[from+2].Kind == lex.Number {
			g.read[dim] = true
			return value{kind: id, index: dim, limit: math.MaxUint64}
		}
	case n > 3 && g.isCast(from):
		rest := g.after(from)
		for _, t := range g.Toks[from+1 : rest-1] {
			if word := g.word(t); word == "" || word == "typeof" {
				return value{}
			}
		}
		g.At = from + 1
		s := g.specifiers()
		if g.At != rest-1 || !g.firmType(s.from) {
			return value{}
		}
		if s.Kind == Vector && g.at(rest).Sym == '(' && g.after(rest) == to {
			return g.vector(s.node, rest)
		}
		return g.operand(rest, to).convert(s.node)
	}
	return value{}
}

// vector returns the value of a list of lanes in brackets.
func (g *prover) vector(t *node, open int) value {
	v := value{kind: vector}
	for from := open + 1; from < int(g.match[open]); {
		to := g.until(from, ',', ',')
		lane := g.operand(from, to)
		if lane.kind == vector || lane.kind == other && (to != from+1 || g.Toks[from].Kind != lex.Number) {
			return value{}
		}
		v.lanes, from = append(v.lanes, lane), to+1
	}
	return v.convert(t)
}

// pure reports whether [from, to) only computes: it reads no memory, changes
// nothing and cannot trap.
func (g *prover) pure(from, to int) bool {
	for i := from; i < to; i++ {
		t, before, next := g.Toks[i], g.Toks[i-1], g.at(i+1)
		ok := false
		switch {
		case t.Kind == lex.Number, t.Kind == lex.Char:
			ok = true
		case t.Kind == lex.Ident:
			ok = before.Sym == '.' || g.pureWord(t, next)
		case t.Sym == '*': // It must multiply.
			ok = before.Kind == lex.Number || before.Kind == lex.Ident && !g.isType(before) && g.word(before) != "sizeof" ||
				before.Sym == ')' && !g.isCast(int(g.match[i-1]))
		case t.Sym == '/', t.Sym == '%':
			ok = next.Kind == lex.Number && strings.IndexByte("123456789", g.Set.Name(next.Sym)[0]) >= 0
		case t.Sym == '(':
			ok = next.Sym != '{' && (before.Sym != ')' || g.isCast(int(g.match[i-1])))
		case t.Sym < lex.Paste && t.Kind == lex.Punct && strings.IndexByte("){},.?:!~", byte(t.Sym)) >= 0:
			ok = true
		default:
			ok = expr.Precedence(t.Sym) > 0 && t.Sym != '^' || t.Sym == '^' && before.Kind != lex.Punct
		}
		if !ok {
			return false
		}
	}
	return true
}

func (g *prover) pureWord(t, next lex.Token) bool {
	_, declared := g.values[t.Sym]
	word := g.word(t)
	if next.Sym != '(' {
		sym := g.symbols[t.Sym]
		return declared || sym != nil || g.startsType(t) && word != "local" || word == "true" || word == "false"
	}
	switch word {
	case "sizeof", "min", "max", "clamp", "abs", "mad24", "mul24", "mad", "fma", "fmin", "fmax", "fabs",
		"get_image_width", "get_image_height", "get_image_depth", "get_image_dim":
		return !declared && g.graph.Builtin(t.Sym)
	}
	return false
}
