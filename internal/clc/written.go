package clc

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// Declarations tells what trees leave out: how types and constants are written.
// Each index is that of a token.
type Declarations struct{ *Parser }

// TypeName describes a type as it is written in a declaration or a cast.
type TypeName struct {
	// End is the index after its last token.
	End int
	// Unknown reports a type that was not understood.
	Unknown bool
	IsEnum  bool
	// PointerSized reports size_t or a relative, which may have only 32 bits.
	PointerSized bool
}

// StartsType reports whether a token can start the name of a type.
func (d Declarations) StartsType(index int) bool { return d.startsType(d.TokenAt(index)) }

// ConstantUsesMacros reports whether a token names a constant at file scope whose declarator has
// a conditional in or around it, or a macro that a build may change.
func (d Declarations) ConstantUsesMacros(index int) bool {
	sym := d.symbols[d.TokenAt(index).Sym]
	if sym == nil {
		return false
	}
	end := sym.name
	for end < index && d.Tokens[end].Sym != ',' && d.Tokens[end].Sym != ';' && d.Tokens[end].Sym != '}' {
		end = d.SkipToken(end)
	}
	return d.Unit.BranchAt(sym.name) != nil || !d.Variation.Invariant(sym.name, end)
}

// TypeName reads the declaration specifiers that start at an index.
func (d Declarations) TypeName(index int) TypeName {
	name := TypeName{End: index + 1, Unknown: true}
	d.reread(index, func() {
		s := d.specifiers()
		scalar := s.TypeNode
		if scalar.Kind == Vector {
			scalar = scalar.Base.TypeNode
		}
		// The integer types that cannot be passed by value are size_t and its relatives.
		pointerSized := scalar.isInteger() && scalar.ByValueErr != nil
		name = TypeName{End: d.Index, IsEnum: s.Kind == Enum, PointerSized: pointerSized}
	})
	return name
}

// HasKnownLayouts reports whether the declaration that starts at an index declares only
// variables, of types whose layout is known.
func (d Declarations) HasKnownLayouts(index int) bool {
	known := false
	d.reread(index, func() {
		s := d.specifiers()
		for more := true; more; more = d.Accept(',') {
			if s.layoutUnknown || d.declarator(s, true).layoutUnknown {
				return
			}
			d.Index = d.FindEither(d.Index, ',', ';')
		}
		known = true
	})
	return known
}

// reread calls read with the parser at an index in a body, and ignores its errors.
func (p *Parser) reread(index int, read func()) {
	parts := p.parts
	p.Index = index
	_ = lex.Try(read)
	p.parts = parts // Function bodies do not count against maxParts.
}
