package expr

import (
	"cmp"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// MaxDepth limits the nesting of expressions and declarations.
const MaxDepth = 256

const (
	maxString   = 1 << 20
	maxUnquoted = 64 << 20 // bytes of literals that one Evaluator reads
)

// Cursor reads tokens. Past the last it gives EOF.
type Cursor struct {
	Toks []lex.Token
	At   int
	// End is the position of that EOF.
	End lex.Pos
}

// Peek returns the token n places ahead.
func (c *Cursor) Peek(n int) lex.Token {
	if c.At+n < len(c.Toks) {
		return c.Toks[c.At+n]
	}
	return lex.Token{Pos: c.End}
}

// Next consumes a token.
func (c *Cursor) Next() lex.Token {
	t := c.Peek(0)
	c.At = min(c.At+1, len(c.Toks))
	return t
}

// Accept consumes a token if it has a spelling.
func (c *Cursor) Accept(sym lex.Sym) bool {
	ok := c.Peek(0).Sym == sym
	if ok {
		c.At++
	}
	return ok
}

// Scope supplies the parts of an expression that depend on declarations. Its
// methods read from the Evaluator's own Cursor.
type Scope interface {
	// Operand reads an operand that starts with a word, such as an enumerator
	// or a sizeof.
	Operand() Value
	// Cast reads a type in parentheses, if one comes next.
	Cast() (Type, bool)
}

// Evaluator evaluates expressions, and reports faults with lex.Fail.
type Evaluator struct {
	Cursor
	Set *lex.Set
	// Scope is nil for #if, where every integer has 64 bits and a word is 0.
	Scope Scope
	// SinglePrecision makes a literal with no suffix a float.
	SinglePrecision bool

	depth, unquoted int
	dead            bool // in an operand that is not evaluated
}

// Expect consumes a token that must have a spelling.
func (e *Evaluator) Expect(sym lex.Sym) {
	if t := e.Peek(0); !e.Accept(sym) {
		lex.Fail(t.Pos, "expected %q, found %s", e.Set.Name(sym), e.Set.Quote(t))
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
	yes := v // in a ?: b
	if e.Scope == nil || e.Peek(0).Sym != ':' {
		yes = e.unless(!v.truth(), e.Eval)
	}
	e.Expect(':')
	no := e.unless(v.truth(), e.Eval)
	if yes.Class != String || no.Class != String {
		yes, no = e.balance(question, yes, no)
	}
	if v.truth() {
		return yes
	}
	return no
}

// unless reads an operand, which is not evaluated if dead is true.
func (e *Evaluator) unless(dead bool, read func() Value) Value {
	defer func(was bool) { e.dead = was }(e.dead)
	e.dead = e.dead || dead
	return read()
}

// Precedence returns how tightly a binary operator binds, from 1 for || up, or
// 0 for any other token.
func Precedence(op lex.Sym) int {
	switch op {
	case lex.OrOr:
		return 1
	case lex.AndAnd:
		return 2
	case '|':
		return 3
	case '^':
		return 4
	case '&':
		return 5
	case lex.Equal, lex.NotEqual:
		return 6
	case '<', '>', lex.LessEq, lex.GreaterEq:
		return 7
	case lex.Shl, lex.Shr:
		return 8
	case '+', '-':
		return 9
	case '*', '/', '%':
		return 10
	}
	return 0
}

func (e *Evaluator) binary(least int) Value {
	x := e.Unary()
	for {
		op := e.Peek(0)
		level := Precedence(op.Sym)
		if level < least {
			return x
		}
		e.At++
		if op.Sym != lex.OrOr && op.Sym != lex.AndAnd {
			x = e.apply(op, x, e.binary(level+1))
			continue
		}
		decided := x.truth() == (op.Sym == lex.OrOr)
		if y := e.unless(decided, func() Value { return e.binary(level + 1) }); !decided {
			x = y
		}
		x = e.bool(x.truth())
	}
}

// Unary reads an operand with its prefix operators and casts.
func (e *Evaluator) Unary() Value {
	e.Enter()
	defer e.Leave()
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
		return e.bool(e.Set.Name(t.Sym) == "true")
	case lex.Number:
		return e.number(t)
	case lex.Char:
		return e.char(t)
	case lex.String:
		if e.Scope != nil {
			return e.text(t)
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
		return e.apply(lex.Token{Sym: '^', Pos: t.Pos}, e.Unary(), e.int(-1))
	case '!':
		return e.bool(!e.Unary().truth())
	}
	lex.Fail(t.Pos, "expected a constant, found %s", e.Set.Quote(t))
	return Value{}
}

func (e *Evaluator) text(first lex.Token) Value {
	var b strings.Builder
	b.WriteString(e.unquote(first))
	for e.Peek(0).Kind == lex.String && b.Len() <= maxString {
		b.WriteString(e.unquote(e.Next()))
	}
	if b.Len() > maxString {
		lex.Fail(first.Pos, "string is longer than the limit of %d MiB", maxString>>20)
	}
	return Value{Type: Type{String, b.Len() + 1}, Text: b.String()}
}

func (e *Evaluator) int(n int64) Value {
	if e.Scope == nil {
		return Value{Type: Type{Signed, 8}, Int: n}
	}
	return Value{Type: Int, Int: n}
}

func (e *Evaluator) bool(b bool) Value {
	if b {
		return e.int(1)
	}
	return e.int(0)
}

func (e *Evaluator) promote(op lex.Token, v Value) Value {
	if v.Class == String {
		lex.Fail(op.Pos, "a string is not a number")
	}
	if v.IsInt() && v.Size < Int.Size {
		v.Type = Int
	}
	return v
}

// balance applies the usual arithmetic conversions.
func (e *Evaluator) balance(op lex.Token, x, y Value) (Value, Value) {
	x, y = e.promote(op, x), e.promote(op, y)
	t := x.Type
	if x.IsInt() != y.IsInt() {
		if x.IsInt() {
			t = y.Type
		}
	} else if y.Size > x.Size || y.Size == x.Size && y.Class == Unsigned {
		t = y.Type
	}
	return x.Convert(t), y.Convert(t)
}

func (e *Evaluator) apply(op lex.Token, x, y Value) Value {
	if op.Sym == lex.Shl || op.Sym == lex.Shr {
		return e.shift(op, e.promote(op, x), y)
	}
	x, y = e.balance(op, x, y)
	var order int
	switch x.Class {
	case Float:
		order = cmp.Compare(x.Float, y.Float)
	case Unsigned:
		order = cmp.Compare(uint64(x.Int), uint64(y.Int))
	default:
		order = cmp.Compare(x.Int, y.Int)
	}
	switch op.Sym {
	case '<':
		return e.bool(order < 0)
	case '>':
		return e.bool(order > 0)
	case lex.LessEq:
		return e.bool(order <= 0)
	case lex.GreaterEq:
		return e.bool(order >= 0)
	case lex.Equal:
		return e.bool(order == 0)
	case lex.NotEqual:
		return e.bool(order != 0)
	case '+':
		x.Int, x.Float = x.Int+y.Int, x.Float+y.Float
	case '-':
		x.Int, x.Float = x.Int-y.Int, x.Float-y.Float
	case '*':
		x.Int, x.Float = x.Int*y.Int, x.Float*y.Float
	default:
		if x.IsInt() {
			x.Int = e.integral(op, x, y)
		} else if x.Float /= y.Float; op.Sym != '/' {
			lex.Fail(op.Pos, "operator %s needs integers", e.Set.Name(op.Sym))
		}
	}
	return x.Convert(x.Type)
}

func (e *Evaluator) integral(op lex.Token, x, y Value) int64 {
	switch {
	case op.Sym == '&':
		return x.Int & y.Int
	case op.Sym == '|':
		return x.Int | y.Int
	case op.Sym == '^':
		return x.Int ^ y.Int
	case y.Int == 0:
		if !e.dead {
			lex.Fail(op.Pos, "division by zero%s", e.undefinedAfter(op))
		}
		return 0
	case x.Class == Unsigned && op.Sym == '/':
		return int64(uint64(x.Int) / uint64(y.Int))
	case x.Class == Unsigned:
		return int64(uint64(x.Int) % uint64(y.Int))
	case op.Sym == '/':
		return x.Int / y.Int
	}
	return x.Int % y.Int
}

// undefinedAfter names a word of the divisor just read, which #if took for 0.
func (e *Evaluator) undefinedAfter(op lex.Token) string {
	for i := e.At - 1; e.Scope == nil && i >= 0 && e.Toks[i] != op; i-- {
		if t := e.Toks[i]; t.Kind == lex.Ident {
			return ", since " + e.Set.Quote(t) + " is not a macro; define it with -D"
		}
	}
	return ""
}

func (e *Evaluator) shift(op lex.Token, x, y Value) Value {
	if !x.IsInt() || !y.IsInt() {
		lex.Fail(op.Pos, "a shift needs integers")
	}
	n := uint64(y.Int)
	if e.Scope != nil {
		n &= uint64(8*x.Size - 1) // OpenCL C takes the count modulo the width.
	}
	switch {
	case op.Sym == lex.Shl:
		x.Int <<= n
	case x.Class == Unsigned:
		x.Int = int64(uint64(x.Int) >> n)
	default:
		x.Int >>= n
	}
	return x.Convert(x.Type)
}
