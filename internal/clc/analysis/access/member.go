package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxMembers limits the assigned parts of one struct or array that are remembered.
const maxMembers = 64

// member is a field or element, with its offset in bytes.
type member struct {
	operand
	offset int
}

func (a member) overlaps(b member) bool {
	return a.offset < b.offset+b.t.Size && b.offset < a.offset+a.t.Size
}

// isAt reports whether a and b are the same bytes, read in the same way.
func (a member) isAt(b member) bool { return a.offset == b.offset && sameType(a.t, b.t) }

func sameType(a, b *syntax.Type) bool {
	if a.Kind != b.Kind || a.Size != b.Size || a.Signed != b.Signed || a.Len != b.Len {
		return false
	}
	return a.Kind != syntax.Vector || sameType(a.Elem, b.Elem)
}

// member returns the part of type t that lies at an offset in a struct or array.
func (m *machine) member(v *value, offset int, t *syntax.Type) *value {
	wanted := member{operand{t: t}, offset}
	for _, part := range v.members {
		if part.isAt(wanted) {
			return part.value
		}
		if part.overlaps(wanted) {
			return m.unknown(t, fromOther)
		}
	}
	if v.argument != nil && t.Kind != syntax.Pointer && t.Size > 0 {
		return m.argument(v.argument.param, v.argument.offset+offset, t)
	}
	if v.isData {
		return m.computed(t, fromMemory, partly(v.reads), true)
	}
	return m.unknown(t, fromVariable)
}

// withMember returns a struct or array in which one part has been assigned.
func withMember(v *value, assigned member) *value {
	out := &value{argument: v.argument}
	for _, part := range v.members {
		switch {
		case part.isAt(assigned):
		case part.overlaps(assigned):
			// The rest of that part is forgotten, and must not read as the kernel's argument.
			out.argument = nil
		default:
			out.members = append(out.members, part)
		}
	}
	if len(out.members) == maxMembers || assigned.t.Size == 0 {
		return &value{}
	}
	out.members = append(out.members, assigned)
	return out
}

// chooseMembers finishes v as the result of choose, for a struct or array.
func (m *machine) chooseMembers(v *value, cond bounds.Ref, then, otherwise *value) *value {
	if then.argument != nil && otherwise.argument != nil && *then.argument == *otherwise.argument {
		v.argument = then.argument
	}
	for _, part := range slices.Concat(then.members, otherwise.members) {
		if !slices.ContainsFunc(v.members, part.isAt) {
			part.value = m.choose(part.t, cond, m.member(then, part.offset, part.t), m.member(otherwise, part.offset, part.t))
			v = withMember(v, part)
		}
	}
	return v
}
