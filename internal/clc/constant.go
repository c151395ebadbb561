package clc

import (
	"errors"
	"fmt"
	"go/constant"
	"math"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Const evaluates an object-like macro, as it stands at the end of the program,
// or an enumerator. The error has no position, since the caller knows who asked.
func (p *Program) Const(name string) (*Const, error) {
	c, err := p.Parser.constant(name)
	if err != nil {
		return nil, fmt.Errorf("constant %s: %w", name, err)
	}
	return c, nil
}

func (p *Parser) constant(name string) (*Const, error) {
	tok := lex.Token{Sym: p.Set.Intern(name), Kind: lex.Ident}
	switch m, sym := p.Unit.Macro(tok.Sym), p.symbols[tok.Sym]; {
	case m != nil && m.FunctionLike:
		return nil, errors.New("it is a macro with parameters")
	case m != nil && len(m.Body) == 0:
		return nil, errors.New("it is a macro with no value")
	case m != nil:
		tok.Pos = m.Name.Pos
	case sym != nil && sym.kind == enumeratorSymbol:
		tok.Pos = p.Unit.Tokens[sym.name].Pos
	default:
		return nil, errors.New("no macro or enumerator has that name at the end of the program")
	}
	// The snapshot is written later, from the program's own tokens.
	defer func(cursor expr.Cursor, match []int32) { p.Cursor, p.Match = cursor, match }(p.Cursor, p.Match)
	var v expr.Value
	failure := lex.Try(func() {
		p.setTokens(p.Unit.Expand([]lex.Token{tok}))
		v = p.Eval()
		if p.Index < len(p.Tokens) {
			lex.Fail(tok.Pos, "unexpected %s", p.Set.Quote(p.Peek(0)))
		}
	})
	c := &Const{Name: name, Pos: p.Position(tok.Pos)}
	switch {
	case failure != nil:
		return nil, errors.New(failure.Msg)
	case math.IsInf(v.Float, 0) || math.IsNaN(v.Float):
		return nil, errors.New("it is not a finite number")
	case v.Class == expr.String:
		c.Value = constant.MakeString(v.Text)
		return c, nil
	case v.Class == expr.Float:
		c.Value = constant.MakeFloat64(v.Float)
	case v.Negative():
		c.Value = constant.MakeInt64(v.Int)
	default:
		c.Value = constant.MakeUint64(uint64(v.Int))
	}
	c.Type = &p.scalar(v.Type).Type
	return c, nil
}
