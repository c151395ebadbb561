package expr

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// MaxDepth limits the nesting of expressions and declarations.
const MaxDepth = 256

// Scope supplies the parts of an expression that depend on declarations. Its
// methods read from the Evaluator's own Cursor.
type Scope interface {
	// Operand reads an operand that starts with an identifier, such as an
	// enumerator or a sizeof.
	Operand() Value
	// Cast reads a type in parentheses, if one comes next.
	Cast() (Type, bool)
}

// Evaluator evaluates constant expressions, and reports errors with lex.Fail.
type Evaluator struct {
	Cursor
	Set *lex.Set
	// Scope is nil for #if, where every integer has 64 bits and an identifier is 0.
	Scope Scope
	// SinglePrecision makes a literal with no suffix a float.
	SinglePrecision bool

	depth, literalBytes int
	unevaluated         bool // in an operand that is not evaluated
}

// Expect consumes the next token, and fails unless it is sym.
func (e *Evaluator) Expect(sym lex.Sym) {
	if t := e.Peek(0); !e.Accept(sym) {
		lex.Fail(t.Pos, "expected %q, found %s", e.Set.Spelling(sym), e.Set.Quote(t))
	}
}

// Enter counts one level of nesting. Defer Leave after it.
func (e *Evaluator) Enter() {
	if e.depth == MaxDepth {
		lex.Fail(e.Peek(0).Pos, "nesting is deeper than the limit of %d", MaxDepth)
	}
	e.depth++
}

// Leave undoes Enter.
func (e *Evaluator) Leave() { e.depth-- }

// Eval reads a conditional expression.
func (e *Evaluator) Eval() Value {
	e.Enter()
	defer e.Leave()
	v := e.binary(1)
	question := e.Peek(0)
	if !e.Accept('?') {
		return v
	}
	yes := v // The GNU form "a ?: b" has no middle operand.
	if e.Scope == nil || e.Peek(0).Sym != ':' {
		yes = e.readOperand(!v.isTrue(), e.Eval)
	}
	e.Expect(':')
	no := e.readOperand(v.isTrue(), e.Eval)
	if yes.Class != String || no.Class != String {
		yes, no = e.usualConversions(question, yes, no)
	}
	if v.isTrue() {
		return yes
	}
	return no
}

// readOperand calls read for an operand of &&, || or ?:. An operand that C leaves
// unevaluated is still parsed, but dividing by zero in it is no error.
func (e *Evaluator) readOperand(unevaluated bool, read func() Value) Value {
	defer func(was bool) { e.unevaluated = was }(e.unevaluated)
	e.unevaluated = e.unevaluated || unevaluated
	return read()
}

// binary reads operands joined by binary operators of at least minPrecedence.
func (e *Evaluator) binary(minPrecedence int) Value {
	x := e.Unary()
	for {
		op := e.Peek(0)
		level := Precedence(op.Sym)
		if level < minPrecedence {
			return x
		}
		e.Index++
		if op.Sym != lex.OrOr && op.Sym != lex.AndAnd {
			x = e.applyBinary(op, x, e.binary(level+1))
			continue
		}
		decided := x.isTrue() == (op.Sym == lex.OrOr)
		y := e.readOperand(decided, func() Value { return e.binary(level + 1) })
		if !decided {
			x = y
		}
		x = e.boolValue(x.isTrue())
	}
}

// Unary reads an operand with its prefix operators and casts.
func (e *Evaluator) Unary() Value {
	e.Enter()
	defer e.Leave()
	e.refuseUnicodeChar()
	t := e.Peek(0)
	if e.Scope != nil {
		if t.Kind == lex.Ident {
			return e.Scope.Operand()
		}
		if to, ok := e.Scope.Cast(); ok {
			return e.promote(t, e.Unary()).Convert(to)
		}
	}
	e.Next()
	switch t.Kind {
	case lex.Ident:
		return e.boolValue(e.Set.Spelling(t.Sym) == "true")
	case lex.Number:
		return e.numberLiteral(t)
	case lex.Char:
		return e.charLiteral(t)
	case lex.WideChar:
		return e.wideCharLiteral(t)
	case lex.String:
		if e.Scope != nil {
			return e.stringLiteral(t)
		}
	}
	switch t.Sym {
	case '(':
		v := e.Eval()
		for e.Scope == nil && e.Accept(',') {
			v = e.Eval()
		}
		e.Expect(')')
		return v
	case '+':
		return e.promote(t, e.Unary())
	case '-':
		v := e.promote(t, e.Unary())
		v.Int, v.Float = -v.Int, -v.Float
		return v.Convert(v.Type)
	case '~':
		return e.applyBinary(lex.Token{Sym: '^', Pos: t.Pos}, e.Unary(), e.intValue(-1))
	case '!':
		return e.boolValue(!e.Unary().isTrue())
	}
	lex.Fail(t.Pos, "expected a constant, found %s", e.Set.Quote(t))
	return Value{}
}

// intValue returns n as an int, which has 64 bits in #if.
func (e *Evaluator) intValue(n int64) Value {
	if e.Scope == nil {
		return Value{Type: Type{Signed, 8}, Int: n}
	}
	return Value{Type: Int, Int: n}
}

func (e *Evaluator) boolValue(b bool) Value {
	if b {
		return e.intValue(1)
	}
	return e.intValue(0)
}
