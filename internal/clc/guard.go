package clc

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// Inference is a work size that [Program.Infer] has proved.
type Inference struct {
	// Pos is the place of the kernel's guard.
	Pos Pos
	// Size holds the work size in each dimension, as an expression of
	// //clbindgen:global would give it.
	Size []string
	// Requires lists the conditions under which Size is what the kernel computes, as
	// //clbindgen:require would give them. They rule out overflow in its types.
	Requires []string
	// MaxID holds what [Bound.MaxID] would, for each dimension.
	MaxID [3]uint64
	// MaxGroupID is set if the kernel computes its ids from the id and size of its
	// group. Its groups must then all be of one size, and have no id above this.
	MaxGroupID uint64
	// Strided reports that Size counts the iterations of a grid-stride loop. Any
	// work size then has the same result, as long as the last index plus that size
	// does not exceed MaxID.
	Strided bool
}

// Infer proves the work size of one of p's kernels from more idioms than
// [Kernel.Guard] covers. Later releases may prove more. If there is no proof, the
// error is an [*Error] that says why.
func (p *Program) Infer(k *Kernel) (*Inference, error) {
	switch {
	case p.parser == nil:
		return nil, errNotParsed
	case p.functions[k] == nil:
		return nil, fmt.Errorf("kernel %s is not from this program", k.Name)
	case k.Err != nil:
		return nil, k.Err
	}
	found, err := p.parser.guardProgram().Infer(p.parser.guardKernel(p.functions[k]))
	if err != nil {
		return nil, &Error{p.parser.position(err.Pos), err.Msg}
	}
	pos := p.parser.position(p.parser.unit.Tokens[found.Index].Pos)
	if slices.ContainsFunc(k.ReqdGroup[len(found.Size):], func(n int) bool { return n > 1 }) {
		return nil, &Error{pos, "the guard has fewer dimensions than the kernel's reqd_work_group_size"}
	}
	return &Inference{pos, found.Size, found.Requires, found.MaxID, found.MaxGroupID, found.Strided}, nil
}

// proveGuard returns the bounds that a kernel's guard sets, or nil if there is no proof.
func (p *parser) proveGuard(f *function) []Bound {
	var bounds []Bound
	for _, b := range p.guardProgram().Prove(p.guardKernel(f)) {
		bounds = append(bounds, Bound(b))
	}
	return bounds
}

func (p *parser) guardProgram() *guard.Program {
	if p.guards == nil {
		p.guards = &guard.Program{
			Unit: p.unit, Match: p.match, Declarations: guardDeclarations{p}, Variation: p.variation, Strict: p.strictAnalysis,
		}
	}
	return p.guards
}

func (p *parser) strictAnalysis() *variation.Analysis {
	if p.strictVariation == nil {
		p.strictVariation = variation.NewStrict(p.unit, p.outline)
	}
	return p.strictVariation
}

func (p *parser) guardKernel(f *function) *guard.Kernel {
	k := &guard.Kernel{Function: p.body(f), NameIndex: f.name, Declared: make([]guard.Param, len(f.params))}
	for i, param := range f.params {
		k.Declared[i] = guard.Param{From: param.from, IsEnum: param.Kind == Enum}
	}
	return k
}

// guardDeclarations implements [guard.Declarations].
type guardDeclarations struct{ *parser }

func (d guardDeclarations) StartsType(index int) bool { return d.startsType(d.tokenAt(index)) }

func (d guardDeclarations) IsDeclared(index int) bool { return d.symbols[d.tokenAt(index).Sym] != nil }

func (d guardDeclarations) IsInvariant(index int) bool {
	return d.bodies.changes.In(variation.Span{From: index, To: index + 1}) == 0
}

func (d guardDeclarations) TypeName(index int) guard.TypeName {
	name := guard.TypeName{End: index + 1, Varies: true}
	d.reread(index, func() {
		s := d.specifiers()
		scalar := s.typeNode
		if scalar.Kind == Vector {
			scalar = scalar.elem.typeNode
		}
		// The integer types that cannot be passed by value are size_t and its relatives.
		pointerSized := scalar.isInteger() && scalar.byValueErr != nil
		name = guard.TypeName{End: d.Index, Varies: !d.isInvariantType(s.baseTypedef), IsEnum: s.Kind == Enum, PointerSized: pointerSized}
	})
	return name
}

func (d guardDeclarations) HasKnownLayouts(index int) bool {
	known := false
	d.reread(index, func() {
		s := d.specifiers()
		for more := true; more; more = d.Accept(',') {
			if s.layoutUnknown || d.declarator(s, true).layoutUnknown {
				return
			}
			d.Index = d.findEither(d.Index, ',', ';')
		}
		known = true
	})
	return known
}

// reread calls read with the parser at an index in a body, and ignores its errors.
func (p *parser) reread(index int, read func()) {
	parts := p.parts
	p.Index = index
	_ = lex.Try(read)
	p.parts = parts // Function bodies do not count against maxParts.
}
