package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// statementFrom returns the common part of a statement that starts at an index,
// and that has just been read.
func (b *bodyParser) statementFrom(from int) syntax.Statement {
	return syntax.Statement{Span: syntax.Span{From: from, To: b.Index}}
}

// compoundStatement reads statements in braces. It never fails.
func (b *bodyParser) compoundStatement(from int) *syntax.Block {
	end := int(b.Match[b.Index])
	outer := b.scopes.open(b.Index)
	var list []syntax.Stmt
	for b.Index++; b.Index < end; {
		list = append(list, b.statement())
	}
	b.scopes.close(outer)
	b.Index = end + 1
	return &syntax.Block{Statement: b.statementFrom(from), List: list}
}

// statement reads a statement or a declaration. It never fails.
func (b *bodyParser) statement() syntax.Stmt {
	return b.recovering(b.Index, b.anyStatement)
}

// recovering calls read for the rest of the statement that starts at index from. If
// that fails, it skips the statement and returns a BadStmt.
func (b *bodyParser) recovering(from int, read func(from int) syntax.Stmt) (s syntax.Stmt) {
	start, depth, inExpression := b.Index, b.depth, b.inExpression
	err := lex.Try(func() {
		b.nest()
		s = read(from)
	})
	b.depth, b.inExpression = depth, inExpression
	if err == nil {
		return s
	}
	b.Index = start
	b.skipStatement()
	b.doubt(from)
	return &syntax.BadStmt{Statement: b.statementFrom(from), Reason: err.Msg}
}

// skipStatement moves past a statement that cannot be read, but not past the end
// of its block. Beyond maxBodyTokens it skips all the rest of the block.
func (b *bodyParser) skipStatement() {
	skipAll := b.isPastTokenLimit()
	ifs, dos := 0, 0 // those whose "else" or "while" may still come
	for start := b.Index; b.Peek(0).DepthChange() >= 0; {
		at, t := b.Index, b.Peek(0)
		b.Index = b.SkipToken(at)
		switch b.word(t) {
		case "if":
			ifs++
		case "do":
			dos++
		}
		endsStatement := t.Sym == ';' || t.Sym == '{' && (at == start || b.opensBlock(at))
		if !endsStatement || skipAll {
			continue
		}
		switch next := b.word(b.Peek(0)); {
		case next == "else" && ifs > 0:
			ifs--
		case next == "while" && dos > 0:
			dos--
		default:
			return
		}
	}
}

// opensBlock guesses whether the brace at an index starts a block, rather than an
// initializer or the members of a type.
func (b *bodyParser) opensBlock(index int) bool {
	before, after := b.Tokens[index-1], b.TokenAt(b.SkipToken(index))
	if after.Kind == lex.Punct && after.DepthChange() == 0 && after.Sym != '*' && after.Sym != lex.Inc && after.Sym != lex.Dec {
		return false
	}
	word := b.word(before)
	return before.Sym == ')' || before.Sym == ':' || word == "else" || word == "do"
}

func (b *bodyParser) anyStatement(from int) syntax.Stmt {
	// Attributes belong to a declaration if one follows. On a statement they are hints.
	for b.word(b.Peek(0)) == "__attribute" && b.Peek(1).Sym == '(' {
		b.Index = b.SkipToken(b.Index + 1)
	}
	t := b.Peek(0)
	switch {
	case t.Sym == '{':
		return b.compoundStatement(from)
	case b.Accept(';'):
		return &syntax.Empty{Statement: b.statementFrom(from)}
	}
	if s := b.keywordStatement(from); s != nil {
		return s
	}
	switch {
	case t.Kind == lex.Ident && b.Peek(1).Sym == ':':
		b.Index += 2
		body := b.statement()
		return &syntax.Labeled{Statement: b.statementFrom(from), Label: b.Set.Spelling(t.Sym), Body: body}
	case b.startsDeclaration():
		b.Index = from
		return b.localDeclaration()
	}
	return b.expressionStatement(from)
}

// keywordStatement reads a statement that starts with a keyword. It returns nil if
// none is next.
func (b *bodyParser) keywordStatement(from int) syntax.Stmt {
	t := b.Next()
	switch b.word(t) {
	case "if":
		return b.ifStatement(from)
	case "for":
		return b.forStatement(from)
	case "while":
		cond := b.condition()
		body := b.statement()
		return &syntax.Loop{Statement: b.statementFrom(from), Cond: cond, Body: body}
	case "do":
		return b.doStatement(from)
	case "switch":
		return b.switchStatement(from)
	case "case":
		return b.caseStatement(from, false)
	case "default":
		return b.caseStatement(from, true)
	case "goto":
		return b.gotoStatement(from)
	case "break":
		b.Expect(';')
		return &syntax.Break{Statement: b.statementFrom(from)}
	case "continue":
		b.Expect(';')
		return &syntax.Continue{Statement: b.statementFrom(from)}
	case "return":
		return b.returnStatement(from)
	case "else":
		lex.Fail(t.Pos, `"else" has no "if"`)
	case "__asm", "asm":
		if b.lookUp(t.Sym) == nil && b.Functions[t.Sym] == nil {
			lex.Fail(t.Pos, "it is assembly")
		}
	}
	b.Index--
	return nil
}

func (b *bodyParser) expressionStatement(from int) syntax.Stmt {
	x := b.fullExpression()
	b.Expect(';')
	return &syntax.ExprStmt{Statement: b.statementFrom(from), X: x}
}

// condition reads an expression in the parentheses of a statement.
func (b *bodyParser) condition() syntax.Expr {
	b.Expect('(')
	x := b.fullExpression()
	b.Expect(')')
	return x
}

func (b *bodyParser) ifStatement(from int) syntax.Stmt {
	defer b.scopes.close(b.scopes.open(from))
	s := &syntax.If{Cond: b.condition()}
	s.Then = b.statement()
	if b.word(b.Peek(0)) == "else" {
		b.Index++
		s.Else = b.statement()
	}
	s.Statement = b.statementFrom(from)
	return s
}

func (b *bodyParser) forStatement(from int) syntax.Stmt {
	defer b.scopes.close(b.scopes.open(from))
	s := &syntax.Loop{}
	b.Expect('(')
	switch {
	case b.Accept(';'):
	case b.startsDeclaration():
		s.Init = b.localDeclaration()
	default:
		s.Init = b.expressionStatement(b.Index)
	}
	if b.Peek(0).Sym != ';' {
		s.Cond = b.fullExpression()
	}
	b.Expect(';')
	if b.Peek(0).Sym != ')' {
		s.Post = b.fullExpression()
	}
	b.Expect(')')
	s.Body = b.statement()
	s.Statement = b.statementFrom(from)
	return s
}

func (b *bodyParser) doStatement(from int) syntax.Stmt {
	body := b.statement()
	// Recovering from here avoids going over the body again at each level of nesting.
	return b.recovering(from, func(int) syntax.Stmt {
		if t := b.Next(); b.word(t) != "while" {
			lex.Fail(t.Pos, `expected "while", found %s`, b.Set.Quote(t))
		}
		cond := b.condition()
		b.Expect(';')
		return &syntax.Loop{Statement: b.statementFrom(from), Cond: cond, Body: body, TestsLast: true}
	})
}

func (b *bodyParser) switchStatement(from int) syntax.Stmt {
	defer b.scopes.close(b.scopes.open(from))
	tag := b.promote(b.condition())
	outer := b.switchType
	b.switchType = tag.Type()
	body := b.statement()
	b.switchType = outer
	return &syntax.Switch{Statement: b.statementFrom(from), Tag: tag, Body: body}
}

func (b *bodyParser) caseStatement(from int, isDefault bool) syntax.Stmt {
	if b.switchType == nil {
		lex.Fail(b.Tokens[from].Pos, "the label is outside a switch")
	}
	s := &syntax.Case{Default: isDefault}
	if !isDefault {
		s.Low = b.caseValue()
		s.High = s.Low
		if b.Accept(lex.Ellipsis) {
			s.High = b.caseValue()
		}
	}
	b.Expect(':')
	s.Body = b.statement()
	s.Statement = b.statementFrom(from)
	return s
}

func (b *bodyParser) caseValue() int64 {
	v := b.integer("a case")
	switch t := b.switchType; {
	case t.Kind != syntax.Integer:
		return v.Int
	case t.Signed:
		return v.Convert(expr.Type{Class: expr.Signed, Size: t.Size}).Int
	default:
		return v.Convert(expr.Type{Class: expr.Unsigned, Size: t.Size}).Int
	}
}

func (b *bodyParser) gotoStatement(from int) syntax.Stmt {
	label := b.Next()
	if label.Kind != lex.Ident {
		lex.Fail(label.Pos, "expected a label, found %s", b.Set.Quote(label))
	}
	b.Expect(';')
	return &syntax.Goto{Statement: b.statementFrom(from), Label: b.Set.Spelling(label.Sym)}
}

func (b *bodyParser) returnStatement(from int) syntax.Stmt {
	s := &syntax.Return{}
	if b.Peek(0).Sym != ';' {
		s.Value = b.convert(b.fullExpression(), b.header.Tree.Result)
	}
	b.Expect(';')
	s.Statement = b.statementFrom(from)
	return s
}
