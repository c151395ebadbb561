package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// setTokens makes toks the parser's input, and pairs up their brackets.
func (p *Parser) setTokens(toks []lex.Token) {
	p.Cursor = expr.Cursor{Tokens: toks}
	p.Match = make([]int32, len(toks))
	// open is the innermost bracket that is not yet closed. The entries of such
	// brackets in p.Match form a stack, each holding the bracket around it.
	open := int32(-1)
	for i, t := range toks {
		switch t.DepthChange() {
		case 1:
			p.Match[i], open = open, int32(i)
		case -1:
			if open < 0 {
				lex.Fail(t.Pos, "%s closes nothing", p.Set.Quote(t))
			}
			if first := toks[open]; t.Sym != closingBracket(first.Sym) {
				lex.Fail(t.Pos, "%s does not close the %s at %s", p.Set.Quote(t), p.Set.Quote(first), p.Position(first.Pos))
			}
			p.Match[i] = open
			open, p.Match[open] = p.Match[open], int32(i)
		}
		p.End = t.Pos
	}
	if open >= 0 {
		lex.Fail(toks[open].Pos, "%s is never closed", p.Set.Quote(toks[open]))
	}
}

func closingBracket(open lex.Sym) lex.Sym {
	if open == '(' {
		return ')'
	}
	return open + 2 // In ASCII, ] and } come two after [ and {.
}

// TokenAt returns the token at an index, or EOF if there is none.
func (p *Parser) TokenAt(index int) lex.Token {
	if index < 0 || index >= len(p.Tokens) {
		return lex.Token{Pos: p.End}
	}
	return p.Tokens[index]
}

// SkipToken returns the index after a token. If the token opens a bracket, it
// returns the index after the closing one.
func (p *Parser) SkipToken(index int) int {
	if index < len(p.Tokens) && p.Tokens[index].DepthChange() > 0 {
		return int(p.Match[index]) + 1
	}
	return index + 1
}

// FindEither returns the index of the next a or b, skipping over anything in
// brackets. It stops early at a closing bracket or the end of the input.
func (p *Parser) FindEither(index int, a, b lex.Sym) int {
	for index < len(p.Tokens) && p.Tokens[index].Sym != a && p.Tokens[index].Sym != b && p.Tokens[index].DepthChange() >= 0 {
		index = p.SkipToken(index)
	}
	return index
}

// parseUpTo calls read, which must consume exactly the tokens before index end, and
// returns its error. Either way the parser goes on from end.
func (p *Parser) parseUpTo(end int, read func()) *lex.Error {
	err := lex.Try(func() {
		read()
		if p.Index != end {
			lex.Fail(p.Peek(0).Pos, "unexpected %s", p.Set.Quote(p.Peek(0)))
		}
	})
	p.Index = end
	if err != nil {
		p.countPart()
	}
	return err
}

// word returns the spelling of an identifier, in canonical form if it is a keyword.
// For any other token it returns "".
func (p *Parser) word(t lex.Token) string {
	if t.Kind != lex.Ident {
		return ""
	}
	return lex.CanonicalKeyword(p.Set.Spelling(t.Sym))
}

// ErrorAt returns a problem at a place in the source.
func (p *Parser) ErrorAt(pos lex.Pos, msg string) *Error { return &Error{p.Position(pos), msg} }

// SpellingAt returns the text of a token, or "" past the last one.
func (p *Parser) SpellingAt(index int) string {
	if index >= len(p.Tokens) {
		return ""
	}
	return p.Set.Spelling(p.Tokens[index].Sym)
}

// RelativePosition returns the place of a token, with a file name that is never absolute.
func (p *Parser) RelativePosition(index int) (file string, line int) {
	pos := p.Position(p.TokenAt(index).Pos)
	return p.Unit.Relative(pos.File), pos.Line
}

// Position returns the file, line and column of a place.
func (p *Parser) Position(pos lex.Pos) Pos { return position(p.Set, pos) }

func position(set *lex.Set, pos lex.Pos) Pos {
	file, line, col := set.Position(pos)
	return Pos{file, line, col}
}
