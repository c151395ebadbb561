package guard

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Program.Prove accepts only plain code before a guard, and this file says what is
// plain. The rules go by how code is written, so that "x / 4" passes and "x / (4)"
// does not. They decide the signatures of generated functions, and must not change.

// evaluatePlain returns what is known about x. If that is anything, x has no effect.
func (p *prover) evaluatePlain(x syntax.Expr) value {
	p.enter(x)
	defer p.leave()
	x = p.unwrap(x)
	from := x.Tokens().From
	switch v := p.values[p.sym(from)]; {
	case tokenCount(x) == 1:
		return v
	case tokenCount(x) == 3 && p.sym(from+1) == '.':
		return plainLane(v, p.spelling(from+2))
	}
	switch x := x.(type) {
	case *syntax.Call:
		dim := slices.Index([]string{"0", "1", "2"}, strings.TrimRight(p.spelling(from+2), "uU"))
		if x.Name == "get_global_id" && tokenCount(x) == 4 && dim >= 0 && p.isBuiltin(from) {
			return p.readID(dim)
		}
	case *syntax.Cast:
		t := p.plainCastType(x)
		takesLanes := x.T.Kind == syntax.Vector && p.sym(x.X.Tokens().From) == '(' && p.skipToken(x.X.Tokens().From) == x.To
		if t != nil && t.End+1 == x.X.Tokens().From && !takesLanes {
			return p.evaluatePlain(x.X).convert(t)
		}
	case *syntax.VectorLiteral:
		if t := p.plainCastType(x); t != nil && !x.Braces {
			return p.plainLanes(x).convert(t)
		}
	}
	return value{}
}

// plainLane returns the lane of a vector that a name such as "x" or "s1" selects.
func plainLane(v value, name string) value {
	for i := range min(len(v.lanes), 4) {
		if name == "xyzw"[i:i+1] || name == "s"+"0123"[i:i+1] {
			return v.lanes[i]
		}
	}
	return value{}
}

// plainLanes evaluates a vector each of whose lanes is an id, a parameter or a literal.
func (p *prover) plainLanes(x *syntax.VectorLiteral) value {
	lanes := make([]value, len(x.Elems))
	for i, elem := range x.Elems {
		lanes[i] = p.evaluatePlain(elem)
		isLiteral := tokenCount(elem) == 1 && p.token(elem.Tokens().From).Kind == lex.Number
		if lanes[i].kind != globalID && lanes[i].kind != parameter && !isLiteral {
			return value{}
		}
	}
	return vectorOf(lanes)
}

// plainCastType returns the type in the parentheses that x starts with. It returns
// nil unless that is only words, and is the same on every device.
func (p *prover) plainCastType(x syntax.Expr) *declaredType {
	open := x.Tokens().From
	if !p.isCast(open) {
		return nil
	}
	end := int(p.Match[open])
	for i := open + 1; i < end; i++ {
		if word := p.word(i); word == "" || word == "typeof" {
			return nil
		}
	}
	name := p.Declarations.TypeName(open + 1)
	if name.End != end || name.Varies {
		return nil
	}
	return &declaredType{x.Type(), name}
}

func (p *prover) isCast(open int) bool { return p.sym(open) == '(' && p.startsType(open+1) }

// isBuiltin reports whether no variable or function of the program shadows the
// built-in function that a token names.
func (p *prover) isBuiltin(index int) bool {
	_, shadowed := p.values[p.sym(index)]
	return !shadowed && p.variation.IsBuiltin(p.sym(index))
}

// checkPlainStatement fails if the statement of an if has a label outside braces,
// or text there that cannot be read and that no semicolon ends.
func (p *prover) checkPlainStatement(s syntax.Stmt) {
	p.enter(s)
	defer p.leave()
	switch s := s.(type) {
	case *syntax.If:
		p.checkPlainStatement(s.Then)
		if s.Else != nil {
			p.checkPlainStatement(s.Else)
		}
	case *syntax.Loop:
		p.checkPlainStatement(s.Body)
	case *syntax.Switch:
		p.checkPlainStatement(s.Body)
	case *syntax.Case, *syntax.Labeled:
		p.fail(s.Tokens().From, "the statement has a label")
	case *syntax.BadStmt:
		if p.sym(s.To-1) != ';' && p.sym(s.To) == '}' {
			p.fail(s.From, "the statement has no end")
		}
	}
}

// checkPlainChain fails if a chain of && or || has ++ or -- outside brackets.
func (p *prover) checkPlainChain(x *syntax.Binary) {
	for i := x.From; i < x.To; i = p.skipToken(i) {
		if p.sym(i) == lex.Inc || p.sym(i) == lex.Dec {
			p.fail(i, effectBeforeGuard)
		}
	}
}

// checkPlainExpression fails unless x is written so that it can only compute a
// value: it reads no memory, changes nothing and cannot trap.
func (p *prover) checkPlainExpression(x syntax.Node) {
	for i := x.Tokens().From; i < x.Tokens().To; i++ {
		if !p.isPlainToken(i) {
			p.fail(i, effectBeforeGuard)
		}
	}
}

func (p *prover) isPlainToken(i int) bool {
	t, before, next := p.token(i), p.token(i-1), p.token(i+1)
	switch t.Kind {
	case lex.Number, lex.Char:
		return true
	case lex.Ident:
		return before.Sym == '.' || p.isPlainName(i)
	}
	switch t.Sym {
	case ')', '{', '}', ',', '.', '?', ':', '!', '~':
		return true
	case '*': // A multiplication is plain, but not a dereference.
		return p.endsOperand(i - 1)
	case '/', '%': // Only a literal divisor is known not to be zero.
		return next.Kind == lex.Number && strings.IndexByte("123456789", p.spelling(i + 1)[0]) >= 0
	case '(': // This must not start a statement expression, or the call "(f)(x)".
		return next.Sym != '{' && (before.Sym != ')' || p.isCast(int(p.Match[i-1])))
	case '^': // After another punctuator, this may start a block literal.
		return before.Kind != lex.Punct
	}
	return expr.Precedence(t.Sym) > 0
}

// endsOperand reports whether an operator after the token at an index is binary.
func (p *prover) endsOperand(i int) bool {
	switch t := p.token(i); {
	case t.Kind == lex.Ident:
		return !p.startsType(i) && p.word(i) != "sizeof"
	case t.Sym == ')':
		return !p.isCast(int(p.Match[i]))
	default:
		return t.Kind == lex.Number
	}
}

func (p *prover) isPlainName(i int) bool {
	word := p.word(i)
	if p.sym(i+1) == '(' {
		return isPlainFunction(word) && p.isBuiltin(i)
	}
	if _, isVariable := p.values[p.sym(i)]; isVariable || p.Declarations.IsDeclared(i) {
		return true
	}
	if p.Declarations.StartsType(i) {
		return word != "local"
	}
	return word == "true" || word == "false"
}

func isPlainFunction(name string) bool {
	switch name {
	case "sizeof", "min", "max", "clamp", "abs", "mad24", "mul24", "mad", "fma", "fmin", "fmax", "fabs",
		"get_image_width", "get_image_height", "get_image_depth", "get_image_dim":
		return true
	}
	return false
}
