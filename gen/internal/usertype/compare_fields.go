package usertype

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/loosename"
)

// A member is a named member of a struct or union, or of an anonymous one within it, or a
// lane of a vector. Its Offset is from the start of the outermost.
type member struct {
	clc.Field
	// union is the outermost union that it lies in, or nil. Go needs only one of a union's members.
	union *clc.Type
	// field is the one that stands for it, or nil.
	field *field
}

// A field is one of a Go struct, or of a struct that it embeds.
type field struct {
	*types.Var
	// outer is the field that embeds its struct, or nil.
	outer *field
	// index is its place in its struct, and offsets returns those of all the fields there. They
	// are found late, because a generated type has no size until it has been compared.
	index   int
	offsets func() []int64
	// member is the one that it stands for. It is nil for padding.
	member *member
}

// selector returns the way to f from the outermost struct.
func (f *field) selector() string {
	if f == nil {
		return ""
	}
	return f.outer.selector() + "." + f.Name()
}

// ownOffset returns f's offset in its own struct, and offset that in the outermost.
func (f *field) ownOffset() int { return int(f.offsets()[f.index]) }

func (f *field) offset() int {
	if f == nil {
		return 0
	}
	return f.outer.offset() + f.ownOffset()
}

func (p place) field(f *field) place {
	return place{name: p.name + f.selector(), cName: p.cName + "." + f.member.Name, selector: p.selector + f.selector(), pos: f.Pos()}
}

// compareFields is compare for a Go struct. Each step runs only if those before it found
// nothing, since one fault would show again in the later ones.
func (c *comparison) compareFields(at place, goType types.Type, t *clc.Type) {
	members := membersOf(t, 0, nil)
	byKey := map[string]*member{}
	for _, m := range members {
		byKey[loosename.Key(c.bindings.FieldName(t, m.Name))] = m
	}
	fields := fieldsOf(goType, nil, byKey)
	if t.Kind == clc.Vector {
		nameLanes(members, fields, byKey)
	}
	faults := len(c.faults)
	if c.pair(at, t, fields, members, byKey); len(c.faults) > faults {
		return
	}
	if c.checkOrder(at, fields); len(c.faults) > faults {
		return
	}
	for _, f := range fields {
		if m := f.member; m != nil && (!isMisaligned(m, t) || !c.holdsAsBytes(at.field(f), f.Type(), m.Type)) {
			c.compare(at.field(f), f.Type(), m.Type)
		}
	}
	if len(c.faults) > faults || c.count > maxComparisons {
		return
	}
	// The user gets all the padding to add at once.
	if end, ok := c.checkOffsets(at, fields); ok && len(c.faults) > faults && at.isWhole && end < t.Size {
		c.failTooShort(at, goType, t, end)
	}
}

// isMisaligned reports whether packing has put m where Go could not put a field of its type.
func isMisaligned(m *member, outer *clc.Type) bool {
	align := 1
	for _, part := range Parts(m.Type) {
		if part.Elem == nil && part.Fields == nil {
			align = max(align, part.Size)
		}
	}
	return m.Offset%align != 0 || outer.Size%align != 0
}

func membersOf(t *clc.Type, offset int, union *clc.Type) (members []*member) {
	if t.Kind == clc.Vector {
		for i := range t.Len {
			name := fmt.Sprintf("s%x", i)
			if t.Len <= 4 {
				name = "xyzw"[i : i+1]
			}
			members = append(members, &member{Field: clc.Field{Name: name, Type: t.Elem, Offset: i * t.Elem.Size}})
		}
	}
	if t.Kind == clc.Union {
		union = cmp.Or(union, t)
	}
	for _, f := range t.Fields {
		f.Offset += offset
		if f.Name == "" {
			members = append(members, membersOf(f.Type, f.Offset, union)...)
		} else if f.Type.Size > 0 {
			members = append(members, &member{Field: f, union: union})
		}
	}
	return members
}

// fieldsOf lists the fields of a struct. An embedded struct gives its own fields instead,
// unless a member has its name.
func fieldsOf(goType types.Type, outer *field, members map[string]*member) (fields []*field) {
	siblings := slices.Collect(goType.Underlying().(*types.Struct).Fields())
	offsets := sync.OnceValue(func() []int64 { return sizes.Offsetsof(siblings) })
	for i, v := range siblings {
		f := &field{Var: v, outer: outer, index: i, offsets: offsets}
		if _, isStruct := v.Type().Underlying().(*types.Struct); isStruct && v.Embedded() && members[loosename.Key(v.Name())] == nil {
			fields = append(fields, fieldsOf(v.Type(), f, members)...)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// nameLanes gives a vector's lanes the names of the fields, in order, as for R, G and B.
// But a struct with an X goes by the lanes' own names.
func nameLanes(lanes []*member, fields []*field, byKey map[string]*member) {
	var keys []string
	for _, f := range fields {
		if f.Name() != "_" {
			keys = append(keys, loosename.Key(f.Name()))
		}
	}
	if slices.Contains(keys, "x") {
		return
	}
	clear(byKey)
	for i, key := range keys[:min(len(keys), len(lanes))] {
		byKey[key] = lanes[i]
	}
}

// pair finds the member for each field, and reports those of either that are left over.
func (c *comparison) pair(at place, t *clc.Type, fields []*field, members []*member, byKey map[string]*member) {
	hasField := map[*clc.Type]bool{} // by union
	for _, f := range fields {
		m := byKey[loosename.Key(f.Name())]
		switch name := at.name + f.selector(); {
		case f.Type() == types.Typ[types.Invalid]:
			c.failInvalid(f.Pos(), name)
		case f.Name() == "_":
			if !isMadeOf(f.Type(), isPlain) {
				c.fail(f.Pos(), "padding in %s is %s, which a buffer cannot hold; use an array of bytes", at.name, c.spell(f.Type()))
			}
		case m == nil || m.field != nil:
			c.fail(f.Pos(), "%s stands for no member of %s; if it is padding, name it _", name, at.cName)
		default:
			f.member, m.field, hasField[m.union] = m, f, true
			for part := f; part != nil; part = part.outer {
				if !isVisible(part.Var) {
					c.fail(part.Pos(), "%s is not exported, so the bindings cannot check its place; export it, or generate into its package", at.name+part.selector())
				}
			}
		}
	}
	for _, m := range members {
		if m.field == nil && (m.union == nil || !hasField[m.union]) {
			advice := "add one"
			if owner := cmp.Or(t.Name, t.Tag); owner != "" {
				advice += fmt.Sprintf(", or say which it is with -type %s.%s=FIELD", owner, m.Name)
			}
			c.fail(at.pos, "%s has no field for %s.%s, which is %s at byte %d; %s", at.name, at.cName, m.Name, m.Type, m.Offset, advice)
			hasField[m.union] = true
		}
	}
}

// checkOrder reports the first field whose member comes before that of an earlier field.
func (c *comparison) checkOrder(at place, fields []*field) {
	named := slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f.member == nil })
	sorted := slices.SortedStableFunc(slices.Values(named), func(a, b *field) int { return cmp.Compare(a.member.Offset, b.member.Offset) })
	var names []string
	for _, f := range sorted {
		names = append(names, f.Name())
	}
	for i, f := range named {
		if f != sorted[i] {
			c.fail(f.Pos(), "%s comes before %s, but in %s it comes after; put the fields in the order %s",
				at.field(f).name, sorted[i].Name(), at.cName, strings.Join(names, ", "))
			return
		}
	}
}

// checkOffsets reports each field that is not where its member is, with the padding that puts it there.
// It returns where the fields end once that is added. ok is false if padding is not enough.
func (c *comparison) checkOffsets(at place, fields []*field) (end int, ok bool) {
	var previous *member
	for _, f := range fields {
		align := int(sizes.Alignof(f.Type()))
		offset := max(f.offset(), (end+align-1)/align*align)
		if m := f.member; m != nil {
			where := fmt.Sprintf("%s is at byte %d, but %s is at byte %d", at.field(f).name, f.offset(), at.field(f).cName, m.Offset)
			switch {
			case offset < m.Offset:
				c.fail(f.Pos(), "%s; add `_ [%d]byte` before %s", where, m.Offset-end, f.Name())
			case offset > m.Offset && m.Offset%align != 0:
				c.fail(f.Pos(), "%s, where Go cannot put a field of type %s; declare it as [%d]byte", where, c.spell(f.Type()), m.Type.Size)
				return 0, false
			case offset > m.Offset && m.union != nil && previous != nil && previous.union == m.union:
				c.fail(f.Pos(), "%s; keep only one of the fields that share the bytes of a union", where)
				return 0, false
			case offset > m.Offset:
				c.fail(f.Pos(), "%s; take %d bytes of padding out before %s", where, offset-m.Offset, f.Name())
				return 0, false
			}
			offset, previous = m.Offset, m
			for part := f; part != nil; part = part.outer {
				c.facts = append(c.facts, Fact{Kind: Offset, Selector: at.selector + part.selector(), Bytes: part.ownOffset()})
			}
		}
		end = offset + int(sizes.Sizeof(f.Type()))
	}
	return end, true
}

// endOfFields returns the offset at which the last field of a struct ends.
func endOfFields(goType types.Type) int {
	fields := slices.Collect(goType.Underlying().(*types.Struct).Fields())
	last := len(fields) - 1
	if last < 0 {
		return 0
	}
	return int(sizes.Offsetsof(fields)[last] + sizes.Sizeof(fields[last].Type()))
}
