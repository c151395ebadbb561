package clc

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// primary reads a literal, a name, a call or an expression in parentheses.
func (b *bodyParser) primary() syntax.Expr {
	from, t := b.Index, b.Peek(0)
	switch {
	case t.Kind == lex.Ident:
		return b.identifier()
	case t.Kind == lex.Number, t.IsQuoted():
		return b.literal()
	case t.Sym == '^':
		return b.blockLiteral()
	case t.Sym != '(':
		lex.Fail(t.Pos, "expected an expression, found %s", b.Set.Quote(t))
	case b.Peek(1).Sym == '{':
		return b.statementExpression()
	case b.Peek(2).Sym == ')' && b.Peek(3).Sym == '(' && b.mayBeFunction(b.Peek(1)): // as in "(min)(a, b)"
		b.Index += 3
		return b.call(from, from+1)
	}
	b.Index++
	x := b.expression()
	b.Expect(')')
	return &syntax.Paren{Typed: b.typedFrom(from, x.Type()), X: x}
}

func (b *bodyParser) literal() syntax.Expr {
	from, t := b.Index, b.Peek(0)
	v := b.Unary()
	if v.Class == expr.String {
		return &syntax.Builtin{Typed: b.typedFrom(from, b.bodies.types.ArrayOf(syntax.CharType, v.Size))}
	}
	// A long long has 64 bits for some compilers, and 128 for others.
	isLongLong := v.Size == 8 && v.IsInt() && strings.Contains(strings.ToLower(b.Set.Spelling(t.Sym)), "ll")
	if isLongLong || t.Kind == lex.WideChar {
		b.doubt(from)
	}
	return b.constantFrom(from, v)
}

// constantFrom returns the constant that has just been read.
func (b *bodyParser) constantFrom(from int, v expr.Value) syntax.Expr {
	typed := b.typedFrom(from, numberType(v.Type))
	if v.IsInt() {
		return &syntax.Const{Typed: typed, Int: v.Int}
	}
	return &syntax.Const{Typed: typed, Float: v.Float}
}

// identifier reads an operand that starts with a name or a keyword.
func (b *bodyParser) identifier() syntax.Expr {
	from := b.Index
	t := b.Next()
	if sym := b.lookUp(t.Sym); sym != nil && sym.kind != functionSymbol {
		return b.use(from, sym)
	}
	word := b.word(t)
	switch word {
	case "true", "false":
		b.Index = from
		return b.constantFrom(from, b.Operand())
	case "sizeof", "__alignof", "vec_step", "__builtin_offsetof":
		return b.measurement(from)
	case "offsetof":
		if b.Functions[t.Sym] == nil && b.castNext() {
			return b.measurement(from)
		}
	case "__extension__":
		x := b.unary()
		return &syntax.Paren{Typed: b.typedFrom(from, x.Type()), X: x}
	case "_Generic", "__builtin_choose_expr", "__builtin_types_compatible_p", "__builtin_astype", "__builtin_convertvector":
		if b.Peek(0).Sym == '(' {
			b.Index = b.SkipToken(b.Index)
		}
		return b.badExpr(from, syntax.UnknownType)
	}
	if isStatementKeyword(word) {
		lex.Fail(t.Pos, "unexpected %s", b.Set.Quote(t))
	}
	if b.Peek(0).Sym == '(' {
		return b.call(from, from)
	}
	if predefined := b.bodies.types.PredefinedType(word); predefined != nil {
		return &syntax.Builtin{Typed: b.typedFrom(from, predefined)}
	}
	return b.badExpr(from, syntax.UnknownType)
}

// use returns the expression for the name at an index, which has been read.
func (b *bodyParser) use(index int, sym *symbol) syntax.Expr {
	atFileScope := sym.name < b.header.NameIndex
	switch {
	case sym.kind == typedefSymbol:
		lex.Fail(b.Tokens[index].Pos, "unexpected type %s", b.Set.Quote(b.Tokens[index]))
	case sym.kind == enumeratorSymbol && sym.err != nil:
		return b.badExpr(index, syntax.UnknownType)
	case sym.kind == enumeratorSymbol, atFileScope && sym.err == nil && !sym.IsVolatile && !sym.replaceable:
		return b.constantFrom(index, sym.value)
	}
	return b.variableName(index, sym)
}

func (b *bodyParser) variableName(index int, sym *symbol) *syntax.Name {
	v := b.variableOf(sym)
	return &syntax.Name{Typed: syntax.Typed{Span: syntax.Span{From: index, To: index + 1}, T: v.Type}, Var: v}
}

// measurement reads sizeof or one of its relatives, whose keyword is at an index.
func (b *bodyParser) measurement(from int) syntax.Expr {
	if b.word(b.Tokens[from]) == "sizeof" {
		size := b.treeType(b.operandType().TypeNode).Size
		if size == 0 {
			return &syntax.Builtin{Typed: b.typedFrom(from, syntax.ULongType)}
		}
		return b.constantFrom(from, sizeValue(int64(size)))
	}
	b.Index = from
	v := b.Operand()
	// The alignment of an expression depends on attributes, which trees do not keep.
	if b.word(b.Tokens[from]) == "__alignof" && !b.startsTypeAt(from+2) {
		return &syntax.Builtin{Typed: b.typedFrom(from, syntax.ULongType)}
	}
	return b.constantFrom(from, v)
}

func (b *bodyParser) statementExpression() syntax.Expr {
	from := b.Index
	b.Index++
	// A case in here cannot belong to a switch outside.
	outer := b.switchType
	b.switchType = nil
	body := b.compoundStatement(b.Index)
	b.switchType = outer
	b.Expect(')')
	return &syntax.StmtExpr{Typed: b.typedFrom(from, valueType(body)), Body: body}
}

// valueType returns the type of the statement expression around a block.
func valueType(body *syntax.Block) *syntax.Type {
	if len(body.List) == 0 {
		return syntax.VoidType
	}
	switch last := body.List[len(body.List)-1].(type) {
	case *syntax.ExprStmt:
		return last.X.Type()
	case *syntax.BadStmt, *syntax.Labeled:
		return syntax.UnknownType
	case *syntax.Empty:
		if len(body.List) > 1 { // Compilers disagree about a stray semicolon.
			if _, ok := body.List[len(body.List)-2].(*syntax.ExprStmt); ok {
				return syntax.UnknownType
			}
		}
	}
	return syntax.VoidType
}

// blockLiteral skips a block of OpenCL C 2.0, such as "^(int i) { ... }".
func (b *bodyParser) blockLiteral() syntax.Expr {
	from := b.Index
	b.Index = b.FindEither(from, '{', ';')
	b.Expect('{')
	b.Index = b.SkipToken(b.Index - 1)
	return b.badExpr(from, syntax.UnknownType)
}
