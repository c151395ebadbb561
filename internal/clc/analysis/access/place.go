package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// place is what an expression designates: something that can be loaded or assigned.
type place struct {
	kind  placeKind
	t     *syntax.Type
	index int // of the expression's first token

	slot int // of an inVariable
	// value is the pointer to a place of the kind inMemory, or the value of a temporary.
	value *value
	// whole is what a part lies in.
	whole  *place
	offset int   // of an inRecord
	lanes  []int // of an inVector
}

type placeKind uint8

const (
	temporary placeKind = iota
	inVariable
	inMemory
	inRecord // a field, or an element of an array
	inVector
	atUnknownIndex // of an array or vector
	untracked      // a variable that is not followed
)

// locate evaluates an expression as far as is needed to know what it designates.
func (m *machine) locate(x syntax.Expr) *place {
	p := &place{t: x.Type(), index: x.Tokens().From}
	switch x := syntax.Unparen(x).(type) {
	case *syntax.Name:
		p.kind = untracked
		if object, ok := m.objectIndex[x.Var]; ok {
			p.kind, p.value = inMemory, &value{targets: []target{{param: object, cond: bounds.True}}}
		} else if slot, ok := m.frame.slots[x.Var]; ok {
			p.kind, p.slot = inVariable, slot
		}
	case *syntax.Deref:
		p.kind, p.value = inMemory, m.evalFollowed(x.X)
	case *syntax.Member:
		p.kind, p.offset = inRecord, x.Offset
		p.whole = m.locateOrFollow(x.X)
		if p.whole.kind == inMemory {
			p.kind, p.value = inMemory, m.advanceBytes(p.whole.value, m.Const(int64(x.Offset)))
		}
	case *syntax.Swizzle:
		p.kind, p.whole, p.lanes = inVector, m.locate(x.X), x.Lanes
	case *syntax.Index:
		m.locateElement(p, x)
	default:
		p.value = m.eval(x)
	}
	return p
}

// locateOrFollow is locate, except that a pointer stands for what it points to.
func (m *machine) locateOrFollow(x syntax.Expr) *place {
	if t := x.Type(); t.Kind == syntax.Pointer {
		return &place{kind: inMemory, t: t.Elem, index: x.Tokens().From, value: m.evalFollowed(x)}
	}
	return m.locate(x)
}

func (m *machine) locateElement(p *place, x *syntax.Index) {
	p.whole = m.locateOrFollow(x.X)
	i := m.integerOf(m.operand(x.I))
	n, isConstant := m.Value(i)
	t := x.X.Type()
	switch isKnown := isConstant && 0 <= n && n < int64(t.Len); {
	case p.whole.kind == inMemory && t.Kind != syntax.Vector:
		p.kind, p.value = inMemory, m.advance(p.whole.value, i, p.t)
	case isKnown && t.Kind == syntax.Vector:
		p.kind, p.lanes = inVector, []int{int(n)}
	case isKnown:
		p.kind, p.offset = inRecord, int(n)*p.t.Size
	default:
		p.kind = atUnknownIndex
	}
}

// address returns a pointer to a place.
func (m *machine) address(p *place) *value {
	if root := p.inMemory(); root == p {
		return p.value
	} else if root != nil { // p is a lane.
		m.escape(root.value, p.index, reasonUnreadable)
	}
	return m.unknown(&syntax.Type{Kind: syntax.Pointer}, fromOther)
}

func (m *machine) load(p *place) *value {
	switch p.kind {
	case temporary:
		return p.value
	case inVariable:
		if v := m.variables[p.slot]; v != nil {
			return v
		}
	case inMemory:
		return m.read(p.value, p.t, extentOf(p.t), p.index)
	case inRecord:
		return m.member(m.load(p.whole), p.offset, p.t)
	case inVector:
		return m.swizzle(m.load(p.whole), p)
	case atUnknownIndex:
		m.load(p.whole)
	}
	return m.unknown(p.t, fromVariable)
}

// swizzle returns the lanes of a vector that p selects.
func (m *machine) swizzle(vector *value, p *place) *value {
	if p.t.Kind != syntax.Vector {
		return m.lane(vector, p.whole.t, p.lanes[0])
	}
	v := &value{}
	for _, i := range p.lanes {
		v.lanes = append(v.lanes, m.lane(vector, p.whole.t, i))
	}
	return v
}

func (m *machine) store(p *place, v *value) {
	if p.kind == inVariable {
		m.variables[p.slot] = v
		return
	}
	m.escape(v, p.index, reasonStored)
	if p.t.Kind == syntax.Pointer {
		v = m.unknown(p.t, fromOther)
	}
	switch root := p.inMemory(); {
	case root != nil:
		m.write(root.value, v, root.extentOfStore(p), p.index)
	case p.kind == inRecord:
		m.store(p.whole, withMember(m.load(p.whole), member{operand{v, p.t}, p.offset}))
	case p.kind == inVector:
		m.store(p.whole, m.withLanes(m.load(p.whole), p, v))
	case p.kind == atUnknownIndex:
		m.store(p.whole, m.unknown(p.whole.t, fromVariable))
	}
}

// extentOfStore returns the extent of a store to a part, which is p or some lanes of it.
func (p *place) extentOfStore(part *place) extent {
	if part == p {
		return extentOf(p.t)
	}
	return extent{p.t.Size, true} // A compiler may write those lanes, or the whole vector.
}

// inMemory returns p or the vector that it lies in, if that is in memory, or else nil.
func (p *place) inMemory() *place {
	for p != nil && p.kind != inMemory {
		p = p.whole
	}
	return p
}

// withLanes returns a vector in which the lanes that p selects have been assigned.
func (m *machine) withLanes(vector *value, p *place, assigned *value) *value {
	v := &value{}
	for i := range p.whole.t.Len {
		switch from := slices.Index(p.lanes, i); {
		case from < 0:
			v.lanes = append(v.lanes, m.lane(vector, p.whole.t, i))
		case p.t.Kind == syntax.Vector:
			v.lanes = append(v.lanes, m.lane(assigned, p.t, from))
		default:
			v.lanes = append(v.lanes, assigned)
		}
	}
	return v
}
