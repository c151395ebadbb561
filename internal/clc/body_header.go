package clc

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// maxFixedNames limits the types that a kernel's parameters settle for its body.
const maxFixedNames = 64

// headersChange returns how any declaration or overload of a function could change,
// or be replaced. InPrecision stands only for the floating-point values that it takes
// and returns.
func (p *Parser) headersChange(f *Function) variation.Change {
	change, ok := p.bodies.headerChanges[f]
	if ok {
		return change
	}
	changes := p.bodies.changes
	change = p.definitionChange(f)
	for _, h := range f.Headers {
		if h.afterComma {
			change |= p.sharedDeclarationChange(h.Start)
			continue
		}
		found := changes.Find(variation.Span{From: h.Start, To: min(h.End+1, len(p.Tokens))}, nil)
		change |= changes.Before(h.Start) | found.Change
		// Another precision could make it the better overload.
		if len(found.InPrecision) > 0 && (f.attrs.overloadable || !p.isOnlyInFloats(h, found.InPrecision)) {
			change |= variation.ByDevice
		}
	}
	p.bodies.headerChanges[f] = change
	return change
}

// sharedDeclarationChange returns how a declaration of several functions could
// change. It examines each declaration only once.
func (p *Parser) sharedDeclarationChange(start int) variation.Change {
	c := p.bodies
	change, ok := c.declarationChanges[start]
	if !ok {
		end := min(p.FindEither(start, ';', ';')+1, len(p.Tokens))
		change = c.changes.Before(start) | c.changes.In(variation.Span{From: start, To: end})
		if change&variation.InPrecision != 0 {
			change |= variation.ByDevice
		}
		c.declarationChanges[start] = change
	}
	return change
}

// isOnlyInFloats reports whether the tokens at some indices of a header, which are
// in order, all belong to parameters or a result of a floating-point type.
func (p *Parser) isOnlyInFloats(h *Header, indices []int) bool {
	p.signature(h)
	params := h.params
	for _, index := range indices {
		for len(params) > 0 && params[0].To <= index {
			params = params[1:]
		}
		t := h.Type.Base.TypeNode
		if len(params) > 0 && params[0].From <= index {
			t = params[0].TypeNode
		}
		if !t.isFloat() {
			return false
		}
	}
	return true
}

// definitionChange returns under what change a device could run another function of
// this name: one from another branch, from a linked object, or of its own.
func (p *Parser) definitionChange(f *Function) variation.Change {
	name := p.Tokens[f.Declarations[0]].Sym
	if f.attrs.replaceable || p.unreadFunctions[name] {
		return variation.ByDevice
	}
	change := p.bodies.changes.OtherDeclarations(name)
	for _, h := range f.Headers {
		if h.Defines && p.Unit.ConditionAt(h.NameIndex) != nil {
			change |= p.bodies.changes.Absence(h.NameIndex, p.mentionsOf(name))
		}
	}
	return change
}

// mentionsOf returns the span from the first token of a name to the last.
func (p *Parser) mentionsOf(name lex.Sym) variation.Span {
	c := p.bodies
	if c.mentions == nil {
		c.mentions = make([]variation.Span, len(p.Set.Spellings()))
		for i, t := range p.Tokens {
			s := &c.mentions[t.Sym]
			if s.To == 0 {
				s.From = i
			}
			s.To = i + 1
		}
	}
	return c.mentions[name]
}

// mayHaveReplaceableFunctions reports whether any branch could make a function weak.
func (p *Parser) mayHaveReplaceableFunctions() bool {
	for _, word := range [...]string{"weak", "__weak__", "selectany", "__selectany__", "gnu_inline", "__gnu_inline__"} {
		if p.Set.HasSpelling(word) {
			return true
		}
	}
	return false
}

// kernelHeaderChange returns how a kernel's header could change, apart from the
// types of its parameters, which the device checks. It also returns the typedefs,
// tags and macros that those checks settle.
func (p *Parser) kernelHeaderChange(h *Header) (change variation.Change, fixed []lex.Sym) {
	changes, closing := p.bodies.changes, int(p.Match[h.Type.ParamList])
	change = changes.Branching(variation.Span{From: h.NameIndex, To: h.End + 1}) | changes.Spelling(h.NameIndex)
	change |= changes.In(variation.Span{From: closing, To: h.End + 1})
	for _, param := range h.params {
		change |= changes.Spelling(param.From - 1) // the comma or parenthesis
		if param.nameIndex >= 0 {
			change |= changes.Spelling(param.nameIndex)
		}
		if name := p.checkedName(param); name != 0 && len(fixed) < maxFixedNames && !slices.Contains(fixed, name) {
			fixed = append(fixed, name)
		}
	}
	return change, fixed
}

// checkedName returns the typedef, tag or floating-point macro that alone decides the
// type of a kernel's parameter, or 0.
func (p *Parser) checkedName(param Parameter) lex.Sym {
	var name lex.Sym
	changes := p.bodies.changes
	for i := param.From; i < param.To; i++ {
		t, change := p.Tokens[i], changes.Spelling(i)
		switch {
		case t.DepthChange() != 0: // Names in brackets need not be the type.
			return 0
		case change == 0 && (i == param.nameIndex || !p.namesOneType(t.Sym)):
		case name != 0, change&variation.ByDevice != 0:
			return 0
		case change == 0:
			name = t.Sym
		default:
			name = p.floatMacroAt(i)
			if name == 0 {
				return 0
			}
		}
	}
	return name
}

// namesOneType reports a typedef, a tag, or both for the same type. An array does not
// count, because a parameter loses its length.
func (p *Parser) namesOneType(name lex.Sym) bool {
	sym, tag := p.symbols[name], p.tags[name]
	if sym == nil {
		return tag != nil
	}
	return sym.kind == typedefSymbol && sym.Kind != Array && (tag == nil || tag == sym.TypeNode)
}

// floatMacroAt returns the macro that stands for the floating-point type at an index,
// if it keeps its meaning from there on. Otherwise it returns 0.
func (p *Parser) floatMacroAt(index int) lex.Sym {
	changes, expansions := p.bodies.changes, p.Unit.ExpansionsIn(index, index+1)
	if len(expansions) != 1 || changes.Spelling(index)&variation.InPrecision == 0 {
		return 0
	}
	e := expansions[0]
	if len(e.Macros) != 1 || len(e.Source) != 1 || changes.IsSetAfter(e.Macros[0], index) {
		return 0
	}
	return e.Macros[0]
}
