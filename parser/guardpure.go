package parser

import (
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// isPure reports whether the expression in [from, to) only computes a value: it
// reads no memory, changes nothing and cannot trap.
func (g *prover) isPure(from, to int) bool {
	for i := from; i < to; i++ {
		if !g.isPureToken(i) {
			return false
		}
	}
	return true
}

// isPureToken reports whether the token at an index may be part of a pure expression.
func (g *prover) isPureToken(i int) bool {
	t, before, next := g.Tokens[i], g.Tokens[i-1], g.tokenAt(i+1)
	switch t.Kind {
	case lex.Number, lex.Char:
		return true
	case lex.Ident:
		return before.Sym == '.' || g.isPureName(t, next)
	}
	switch t.Sym {
	case ')', '{', '}', ',', '.', '?', ':', '!', '~':
		return true
	case '*': // A multiplication is pure, but not a dereference.
		return g.endsOperand(i - 1)
	case '/', '%': // Only a literal divisor is known not to be zero.
		return next.Kind == lex.Number && strings.IndexByte("123456789", g.Set.Spelling(next.Sym)[0]) >= 0
	case '(': // This must not start a statement expression, or the call "(f)(x)".
		return next.Sym != '{' && (before.Sym != ')' || g.endsCast(i-1))
	case '^': // After another punctuator, this may start a block literal.
		return before.Kind != lex.Punct
	}
	return expr.Precedence(t.Sym) > 0
}

// endsOperand reports whether an operator after the token at an index is binary.
func (g *prover) endsOperand(i int) bool {
	switch t := g.Tokens[i]; {
	case t.Kind == lex.Number:
		return true
	case t.Kind == lex.Ident:
		return !g.isType(t) && g.word(t) != "sizeof"
	case t.Sym == ')':
		return !g.endsCast(i)
	}
	return false
}

// endsCast reports whether the closing parenthesis at an index is that of a cast.
func (g *prover) endsCast(i int) bool { return g.isCast(int(g.match[i])) }

// isPureName reports whether an identifier may be part of a pure expression, given
// the token after it.
func (g *prover) isPureName(t, next lex.Token) bool {
	word := g.word(t)
	if next.Sym == '(' {
		return isPureFunction(word) && g.isBuiltin(t.Sym)
	}
	if _, isVariable := g.values[t.Sym]; isVariable || g.symbols[t.Sym] != nil {
		return true
	}
	if g.startsType(t) {
		return word != "local"
	}
	return word == "true" || word == "false"
}

// isPureFunction reports whether a built-in function may be called before a guard.
func isPureFunction(name string) bool {
	switch name {
	case "sizeof", "min", "max", "clamp", "abs", "mad24", "mul24", "mad", "fma", "fmin", "fmax", "fabs",
		"get_image_width", "get_image_height", "get_image_depth", "get_image_dim":
		return true
	}
	return false
}
