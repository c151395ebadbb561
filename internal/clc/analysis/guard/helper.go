package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxHelperSteps limits the tokens of the functions that one kernel calls before its
// guard. A function counts once for each call.
const maxHelperSteps = 4096

// callHelper evaluates a call of a function that declares and assigns variables, and
// then returns a value.
func (p *prover) callHelper(x *syntax.Call, args []value) value {
	f := x.Func
	if f.Weak {
		p.fail(x.From, "%s is called before any guard, and a linked object may replace it", x.Name)
	}
	header := syntax.Span{From: f.FirstToken, To: f.Body.From}
	p.helperSteps += f.Body.To - header.From
	if p.helperSteps > maxHelperSteps {
		p.fail(x.From, "the functions that are called before the guard are longer than the limit of %d tokens", maxHelperSteps)
	}
	var result *syntax.Return
	if len(f.Body.List) > 0 {
		result, _ = f.Body.List[len(f.Body.List)-1].(*syntax.Return)
	}
	if result == nil || result.Value == nil {
		p.fail(x.From, "%s is called before any guard, and does more than compute a value", x.Name)
	}
	p.seen.usesMacros = p.seen.usesMacros || !p.parser.Variation.Invariant(header.From, f.Body.To)
	typeName := p.headerTypes(header)
	for i := f.Body.From; i < f.Body.To; i++ {
		typeName.Unknown = typeName.Unknown || p.word(i) == "enum" // It could shadow anything.
	}

	callers := p.values
	defer func() { p.values = callers }()
	p.values = map[lex.Sym]value{}
	for i, param := range f.Params {
		declared := &declaredType{param.Type, typeName}
		v := args[i]
		if param.Type.Kind != syntax.Image {
			v = v.convert(declared)
		}
		v.declared = declared
		p.values[p.sym(param.Index)] = v
	}
	for _, s := range f.Body.List[:len(f.Body.List)-1] {
		p.simpleStatement(s)
	}
	return p.evaluate(result.Value).convert(&declaredType{f.Result, typeName})
}

// headerTypes returns the worst that can be said of any type in a function's header.
func (p *prover) headerTypes(header syntax.Span) clc.TypeName {
	worst := clc.TypeName{End: header.To}
	for i := header.From; i < header.To; i++ {
		switch word := p.word(i); {
		case word == "enum", word == "__typeof", word == "typeof":
			worst.Unknown = true
		case word == "struct", word == "union":
			i++ // its tag
		case p.declarations.StartsType(i) && p.sym(i+1) != '{':
			name := p.declarations.TypeName(i)
			worst.Unknown = worst.Unknown || name.Unknown || name.IsEnum
			worst.PointerSized = worst.PointerSized || name.PointerSized
			i = max(i, name.End-1)
		}
	}
	return worst
}
