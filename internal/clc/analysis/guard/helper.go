package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// maxHelperSteps limits the tokens of the functions that one kernel calls before its
// guard. A function counts once for each call.
const maxHelperSteps = 4096

// helper is what is known about a function that a kernel calls.
type helper struct {
	// isInvariant reports that every device sees this definition, and no other.
	// hasSameCode is the same, but allows macros that stand for other constants.
	isInvariant, hasSameCode bool
	// header covers the definition up to its body.
	header variation.Span
	// writes is the verdict of prover.mayWriteMemory, if hasVerdict is set.
	writes, hasVerdict bool
}

func (p *prover) helper(f *syntax.Function) *helper {
	h := p.helpers[f]
	if h == nil {
		span, isOnly := p.strict.OnlyDefinition(p.Unit.Set.Intern(f.Name))
		h = &helper{
			isInvariant: isOnly && p.strict.Invariant(span),
			hasSameCode: isOnly && p.strict.FirstVariation(span) < 0,
			header:      variation.Span{From: span.From, To: f.Body.From},
		}
		if p.helpers == nil {
			p.helpers = map[*syntax.Function]*helper{}
		}
		p.helpers[f] = h
	}
	return h
}

// callHelper evaluates a call of a function that declares and assigns variables, and
// then returns a value.
func (p *prover) callHelper(x *syntax.Call, args []value) value {
	f, h := x.Func, p.helper(x.Func)
	if !h.isInvariant {
		p.fail(x.From, "%s is called before any guard, and may differ on another device", x.Name)
	}
	p.helperSteps += f.Body.To - h.header.From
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
	typeName := p.headerTypes(h.header)
	for i := f.Body.From; i < f.Body.To; i++ {
		typeName.Varies = typeName.Varies || p.word(i) == "enum" // It could shadow anything.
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
func (p *prover) headerTypes(header variation.Span) clc.TypeName {
	worst := clc.TypeName{End: header.To}
	for i := header.From; i < header.To; i++ {
		switch word := p.word(i); {
		case word == "enum", word == "__typeof", word == "typeof":
			worst.Varies = true
		case word == "struct", word == "union":
			i++ // The snapshot checks any that comes from an argument.
		case p.Declarations.StartsType(i) && p.sym(i+1) != '{':
			name := p.Declarations.TypeName(i)
			worst.Varies = worst.Varies || name.Varies || name.IsEnum
			worst.PointerSized = worst.PointerSized || name.PointerSized
			i = max(i, name.End-1)
		}
	}
	return worst
}
