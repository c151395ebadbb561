package clc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// TypeNames lists the typedefs and tags at file scope that name a struct, union or enum, in order of name.
func (p *Program) TypeNames() []string {
	var names []string
	for name, sym := range p.Parser.symbols {
		if sym.kind == typedefSymbol && sym.TagKind != Void {
			names = append(names, p.Parser.Set.Spelling(name))
		}
	}
	for tag := range p.Parser.tags {
		names = append(names, p.Parser.Set.Spelling(tag))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// DeclaredAt returns the index of a token in the first declaration of a struct, union or enum.
func (n *TypeNode) DeclaredAt() int { return n.declaredAt }

// Exporting returns p with the type that a typedef or tag names added to Exported.
func (p *Program) Exporting(name string) (*Program, error) {
	sym := p.Parser.Set.Intern(name)
	n := p.Parser.tags[sym]
	if typedef := p.Parser.symbols[sym]; typedef != nil && typedef.kind == typedefSymbol && typedef.TagKind != Void {
		n = typedef.TypeNode
	}
	if n == nil {
		return nil, errors.New("no struct, union or enum has that name")
	}
	if fault := cmp.Or(n.layoutError(0), n.err); fault != nil && fault.Pos != 0 {
		return nil, fmt.Errorf("%s (at %s)", fault.Msg, p.Parser.Position(fault.Pos))
	} else if fault != nil {
		return nil, errors.New(fault.Msg)
	}
	out := *p
	out.Exported = append(slices.Clip(p.Exported), n)
	return &out, nil
}
