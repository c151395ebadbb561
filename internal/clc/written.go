package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// Declarations tells what trees leave out: how types are written, and which of the
// names at file scope mean the same on every device. Each index is that of a token.
type Declarations struct{ *Parser }

// TypeName describes a type as it is written in a declaration or a cast.
type TypeName struct {
	// End is the index after its last token.
	End int
	// Varies reports a typedef that may name another type on another device.
	Varies bool
	IsEnum bool
	// PointerSized reports size_t or a relative, which may have only 32 bits.
	PointerSized bool
}

// StartsType reports whether a token can start the name of a type.
func (d Declarations) StartsType(index int) bool { return d.startsType(d.TokenAt(index)) }

// IsDeclared reports a typedef, variable or enumerator at file scope.
func (d Declarations) IsDeclared(index int) bool { return d.symbols[d.TokenAt(index).Sym] != nil }

// IsInvariant reports whether such a name means the same on every device, under any options.
func (d Declarations) IsInvariant(index int) bool {
	return d.bodies.changes.In(variation.Span{From: index, To: index + 1}) == 0
}

// TypeName reads the declaration specifiers that start at an index.
func (d Declarations) TypeName(index int) TypeName {
	name := TypeName{End: index + 1, Varies: true}
	d.reread(index, func() {
		s := d.specifiers()
		scalar := s.TypeNode
		if scalar.Kind == Vector {
			scalar = scalar.Base.TypeNode
		}
		// The integer types that cannot be passed by value are size_t and its relatives.
		pointerSized := scalar.isInteger() && scalar.ByValueErr != nil
		name = TypeName{End: d.Index, Varies: !d.isInvariantType(s.baseTypedef), IsEnum: s.Kind == Enum, PointerSized: pointerSized}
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

type invariance uint8

const (
	undecided invariance = iota
	invariant
	variesByDevice
)

// isInvariantType reports whether a typedef names the same type on every device.
// nil stands for a built-in type, which always does.
func (p *Parser) isInvariantType(sym *symbol) bool {
	var chain []*symbol
	verdict := invariant
	for ; sym != nil && verdict == invariant; sym = sym.baseTypedef {
		if sym.invariance != undecided {
			verdict = sym.invariance
			break
		}
		chain = append(chain, sym)
		if sym.span.To == 0 || p.Unit.BranchAt(sym.name) != nil || !p.Variation.Invariant(sym.span) {
			verdict = variesByDevice
		}
	}
	for _, sym := range chain {
		sym.invariance = verdict
	}
	return verdict == invariant
}
