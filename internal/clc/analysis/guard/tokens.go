package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// token returns the token at an index, or EOF if there is none.
func (p *Program) token(index int) lex.Token {
	if index < 0 || index >= len(p.parser.Unit.Tokens) {
		return lex.Token{}
	}
	return p.parser.Unit.Tokens[index]
}

func (p *Program) sym(index int) lex.Sym { return p.token(index).Sym }

func (p *Program) spelling(index int) string { return p.parser.Unit.Set.Spelling(p.sym(index)) }

// word returns the spelling of an identifier, in canonical form if it is a keyword.
// For any other token it returns "".
func (p *Program) word(index int) string {
	if p.token(index).Kind != lex.Ident {
		return ""
	}
	return lex.CanonicalKeyword(p.spelling(index))
}

// skipToken returns the index after a token, or after the brackets that it opens.
func (p *Program) skipToken(index int) int {
	if p.token(index).DepthChange() > 0 {
		return int(p.parser.Match[index]) + 1
	}
	return index + 1
}

func tokenCount(n syntax.Node) int { return n.Tokens().To - n.Tokens().From }

// asWritten returns x without the conversions that C makes in silence.
func asWritten(x syntax.Expr) syntax.Expr {
	for {
		cast, ok := x.(*syntax.Cast)
		if !ok || !cast.Implicit {
			return x
		}
		x = cast.X
	}
}

// unwrap returns x without silent conversions and parentheses.
func (p *Program) unwrap(x syntax.Expr) syntax.Expr {
	for {
		x = asWritten(x)
		paren, ok := x.(*syntax.Paren)
		if !ok || p.sym(paren.From) != '(' { // __extension__ makes a Paren too.
			return x
		}
		x = paren.X
	}
}

// variableOf returns the variable that x names, or nil.
func (p *Program) variableOf(x syntax.Expr) *syntax.Var {
	if name, ok := p.unwrap(x).(*syntax.Name); ok {
		return name.Var
	}
	return nil
}
