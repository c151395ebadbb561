package clc

import (
	"errors"
	"fmt"
	"go/constant"
	"math"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Const evaluates an object-like macro, as it stands at the end of the program,
// or an enumerator. The error has no position, since the caller knows who asked.
func (p *Program) Const(name string) (*Const, error) {
	if p.parser == nil {
		return nil, errNotParsed
	}
	c, err := p.parser.constant(name)
	if err != nil {
		return nil, fmt.Errorf("constant %s: %w", name, err)
	}
	return c, nil
}

func (p *parser) constant(name string) (*Const, error) {
	tok := lex.Token{Sym: p.Set.Intern(name), Kind: lex.Ident}
	switch m, sym := p.unit.Macro(tok.Sym), p.symbols[tok.Sym]; {
	case m != nil && m.FunctionLike:
		return nil, errors.New("it is a macro with parameters")
	case m != nil && len(m.Body) == 0:
		return nil, errors.New("it is a macro with no value")
	case m != nil:
		tok.Pos = m.Name.Pos
	case sym != nil && sym.kind == enumeratorSymbol:
		tok.Pos = p.unit.Tokens[sym.name].Pos
	default:
		return nil, errors.New("no macro or enumerator has that name at the end of the program")
	}
	// The snapshot is written later, from the program's own tokens.
	defer func(cursor expr.Cursor, match []int32) { p.Cursor, p.match = cursor, match }(p.Cursor, p.match)
	var v expr.Value
	failure := lex.Try(func() {
		p.setTokens(p.unit.Expand([]lex.Token{tok}))
		v = p.Eval()
		if p.Index < len(p.Tokens) {
			lex.Fail(tok.Pos, "unexpected %s", p.Set.Quote(p.Peek(0)))
		}
	})
	c := &Const{Name: name, Pos: p.position(tok.Pos)}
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

// constantCheck checks the value of a constant. It must come before the preamble,
// which undefines macros.
func (c *checkWriter) constantCheck(v *Const) {
	sym := c.Set.Intern(v.Name)
	condition := ""
	if e := c.symbols[sym]; c.unit.Macro(sym) != nil {
		condition = "defined(" + v.Name + ")"
	} else if e != nil && c.unit.BranchAt(e.name) != nil {
		b, marker := c.unit.BranchAt(e.name), "clbindgen_const_"+v.Name
		c.markers.Branches[b] = append(c.markers.Branches[b], marker)
		condition = "defined(" + marker + ")"
	}
	if v.Type != nil && v.Type.Kind == Double {
		condition += " && defined(cl_khr_fp64)"
	}
	c.beginSection("constant "+v.Name, v.Pos)
	if condition != "" {
		c.line("#if %s", condition)
	}
	holds := "(" + v.Name + ") == "
	switch v.Value.Kind() {
	case constant.String:
		holds = "sizeof(" + v.Name + ") == " + strconv.Itoa(len(constant.StringVal(v.Value))+1)
	case constant.Int:
		holds += integerLiteral(v.Value)
	default:
		f, _ := constant.Float64Val(v.Value)
		holds += strconv.FormatFloat(f, 'x', -1, 64)
		if v.Type.Kind != Double {
			holds += "f"
		}
	}
	// This check divides by zero in an initializer. The array length that assert
	// uses may not involve floats.
	c.serial++
	c.line("__constant int clbindgen_%d_%s = 1 / (%s);", c.serial, v.Name, holds)
	if condition != "" {
		c.line("#endif")
	}
}
