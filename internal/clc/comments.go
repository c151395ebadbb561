package clc

import "sort"

// doc returns the comment above the declaration that starts at an index. If a macro
// invocation produces several declarations, the comment above it goes to all of
// them when shared is set, and otherwise only to the first.
func (p *Parser) doc(index int, shared bool) string {
	if p.inBody != nil {
		return ""
	}
	expansions := p.Unit.ExpansionsIn(index, index+1)
	if len(expansions) == 0 || int(expansions[len(expansions)-1].To) <= index {
		if doc := p.Set.DocAbove(p.Tokens[index].Pos); doc != "" {
			return doc
		}
	}
	for i := len(expansions) - 1; i >= 0 && (shared || int(expansions[i].From) == index); i-- {
		if doc := p.Set.DocAbove(expansions[i].Source[0].Pos); doc != "" {
			return doc
		}
	}
	return ""
}

// memberDoc returns the comment of the member or enumerator between two tokens: the
// one above it, or else the one that ends its line.
func (p *Parser) memberDoc(first, last int) string {
	if doc := p.doc(first, false); doc != "" || p.inBody != nil {
		return doc
	}
	return p.Set.DocAfter(p.Tokens[last])
}

// assignDirectives gives each //clbindgen: directive to the kernels below it. Those
// above no kernel go to out.Directives.
func (p *Parser) assignDirectives(out *Program) {
	// The kernels of one macro invocation share a list.
	type group struct{ first, end int }
	lists := map[group][]Directive{}
	var order []group
	for _, annotation := range p.Unit.Annotations {
		d := Directive{annotation.Name, annotation.Args, p.Position(annotation.Pos), p.Position(annotation.ArgsPos)}
		g := group{
			sort.Search(len(p.kernels), func(i int) bool { return p.kernels[i].NameIndex >= annotation.From }),
			sort.Search(len(p.kernels), func(i int) bool { return p.kernels[i].start >= annotation.To }),
		}
		switch {
		case annotation.TargetSkipped && !annotation.Trailing && annotation.Name != "const":
		// The directive is dropped together with its kernel.
		case annotation.TargetSkipped, annotation.Trailing, g.first >= g.end:
			out.Directives = append(out.Directives, d)
		case p.Set.File(annotation.Pos) != p.Set.File(p.Tokens[p.kernels[g.first].NameIndex].Pos):
			// A directive at the end of a header does not apply to the next file.
			out.Directives = append(out.Directives, d)
		default:
			if lists[g] == nil {
				order = append(order, g)
			}
			lists[g] = append(lists[g], d)
		}
	}
	for _, g := range order {
		list := lists[g]
		for _, k := range out.Kernels[g.first:g.end] {
			if k.Directives == nil {
				k.Directives = list[:len(list):len(list)]
			} else {
				k.Directives = append(k.Directives, list...)
			}
		}
	}
}
