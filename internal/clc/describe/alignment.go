package describe

import "github.com/clbindgen/clbindgen/internal/clc"

// isMisaligned reports whether some number or vector within t lies at an offset
// that is no multiple of its size.
func isMisaligned(t *clc.Type) bool {
	return placements{}.of(t).misaligned
}

// placement says how the numbers and vectors within a type lie.
type placement struct {
	largest    int // the size of the largest
	misaligned bool
}

// placements remembers each type, since one may be reached in very many ways.
type placements map[*clc.Type]placement

func (known placements) of(t *clc.Type) placement {
	if p, ok := known[t]; ok {
		return p
	}
	p := placement{largest: 1}
	add := func(part *clc.Type, offset int) {
		inner := known.of(part)
		p.largest = max(p.largest, inner.largest)
		p.misaligned = p.misaligned || inner.misaligned || offset%inner.largest != 0
	}
	switch t.Kind {
	case clc.Array:
		add(t.Elem, 0)
		if t.Len > 1 {
			add(t.Elem, t.Elem.Size)
		}
	case clc.Struct, clc.Union:
		for _, f := range t.Fields {
			add(f.Type, f.Offset)
		}
	default:
		p.largest = max(t.Size, 1)
	}
	known[t] = p
	return p
}
