package expr

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// Cursor is a reading position in a list of tokens. Past the last token it gives
// EOF.
type Cursor struct {
	Tokens []lex.Token
	Index  int
	// End is the position of the EOF token.
	End lex.Pos
}

// Peek returns the token n tokens ahead, without consuming anything.
func (c *Cursor) Peek(n int) lex.Token {
	if c.Index+n < len(c.Tokens) {
		return c.Tokens[c.Index+n]
	}
	return lex.Token{Pos: c.End}
}

// Next consumes a token.
func (c *Cursor) Next() lex.Token {
	t := c.Peek(0)
	c.Index = min(c.Index+1, len(c.Tokens))
	return t
}

// Accept consumes the next token if it is sym, and reports whether it did.
func (c *Cursor) Accept(sym lex.Sym) bool {
	ok := c.Peek(0).Sym == sym
	if ok {
		c.Index++
	}
	return ok
}
