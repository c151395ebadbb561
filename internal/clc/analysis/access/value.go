package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// value is what is known about a value in the kernel. Its type says which fields are
// used. It never changes once it has been handed on.
type value struct {
	// node is the value of an integer.
	node bounds.Ref
	// targets lists where a pointer may point, or which parameter an image may be. Exactly one
	// of them holds.
	targets []target
	// lanes holds the lanes of a vector, or is nil if nothing is known of them singly.
	lanes []*value
	// members lists the parts of a struct or array that have been assigned.
	members []member
	// argument is set for a struct or array that is an argument of the kernel or lies in one.
	// A part that is not in members still has the argument's value.
	argument *argumentPart
	// sampler is set for a sampler of which something is known.
	sampler *sampler

	// reads lists the reads from memory that go into the value.
	reads []flow
	// isData reports a value that is computed from the contents of a buffer.
	isData bool
	// nonZero is the condition that the value is not zero, if hasNonZero is set.
	nonZero    bounds.Ref
	hasNonZero bool
}

type argumentPart struct{ param, offset int }

// maxKnownLanes is the length of the longest integer vector whose lanes each get a node
// from the start. Longer ones hold data rather than indexes.
const maxKnownLanes = 4

func hasKnownLanes(t *syntax.Type) bool {
	return t.Kind == syntax.Vector && t.Elem.Kind == syntax.Integer && t.Len <= maxKnownLanes
}

// unknown returns a value of which nothing is known but its type.
func (m *machine) unknown(t *syntax.Type, from origin) *value {
	v := &value{}
	if integer, ok := integerType(t); ok {
		v.node = m.unknownNode(integer, from)
	} else if t.Kind == syntax.Pointer {
		v.targets = []target{{param: elsewhere, cond: bounds.True}}
	} else if hasKnownLanes(t) {
		for range t.Len {
			v.lanes = append(v.lanes, m.unknown(t.Elem, from))
		}
	}
	return v
}

// computed returns an unknown value that the given reads go into.
func (m *machine) computed(t *syntax.Type, from origin, reads []flow, isData bool) *value {
	v := m.unknown(t, from)
	v.reads, v.isData = reads, isData
	for _, lane := range v.lanes {
		lane.reads, lane.isData = partly(reads), isData
	}
	return v
}

// argument returns the value of type t that lies at an offset in an argument of the kernel.
func (m *machine) argument(param, offset int, t *syntax.Type) *value {
	bits := func() bounds.Ref {
		integer := bounds.IntegerType(t.Size, t.Signed)
		return m.Add(bounds.Node{Op: bounds.Argument, Type: integer, Param: int32(param), N: int64(offset)})
	}
	switch t.Kind {
	case syntax.Integer:
		return &value{node: bits()}
	case syntax.Float:
		withoutSign := m.Binary(bounds.And, bounds.Uint64, bits(), m.Const(1<<(8*t.Size-1)-1))
		return &value{nonZero: m.NonZero(withoutSign), hasNonZero: true}
	case syntax.Pointer, syntax.Image:
		return &value{targets: []target{{param: param, cond: bounds.True}}}
	case syntax.Opaque:
		if isSampler(t) {
			return &value{sampler: m.hostSampler(param)}
		}
	case syntax.Vector:
		v := &value{}
		for i := range t.Len {
			v.lanes = append(v.lanes, m.argument(param, offset+i*t.Elem.Size, t.Elem))
		}
		return v
	case syntax.Struct, syntax.Union, syntax.Array:
		return &value{argument: &argumentPart{param, offset}}
	}
	return m.unknown(t, fromOther)
}

// truth returns the condition that a value of type t counts as true.
func (m *machine) truth(v *value, t *syntax.Type) bounds.Ref {
	if t.IsInteger() {
		return m.NonZero(v.node)
	}
	if t.Kind == syntax.Pointer {
		return m.isNotNull(v)
	}
	return m.unknownNode(bounds.Bool, fromFloat)
}

// choose returns the value of "cond ? then : otherwise".
func (m *machine) choose(t *syntax.Type, cond bounds.Ref, then, otherwise *value) *value {
	switch {
	case then == otherwise, cond == bounds.True:
		return then
	case cond == bounds.False:
		return otherwise
	}
	v := &value{reads: m.chooseReads(cond, then.reads, otherwise.reads), isData: then.isData && otherwise.isData}
	switch integer, isInteger := integerType(t); {
	case isInteger:
		v.node = m.Select(integer, cond, then.node, otherwise.node)
	case t.Kind == syntax.Pointer, t.Kind == syntax.Image:
		v.targets = m.chooseTargets(cond, then.targets, otherwise.targets)
		return v
	case t.Kind == syntax.Vector && (then.lanes != nil || otherwise.lanes != nil):
		for i := range t.Len {
			v.lanes = append(v.lanes, m.choose(t.Elem, cond, m.lane(then, t, i), m.lane(otherwise, t, i)))
		}
	case t.Kind != syntax.Float && t.Kind != syntax.Vector:
		return m.chooseMembers(v, cond, then, otherwise)
	}
	v.nonZero, v.hasNonZero = m.Select(bounds.Bool, cond, m.isFactor(then, t), m.isFactor(otherwise, t)), true
	return v
}

// lane returns a lane of a vector of type t.
func (m *machine) lane(v *value, t *syntax.Type, i int) *value {
	switch {
	case i >= t.Len:
		return m.unknown(t.Elem, fromOther)
	case v.lanes != nil:
		return v.lanes[i]
	}
	lane := m.allLanes(v, t)
	lane.reads = partly(lane.reads)
	return lane
}

// allLanes returns what is known of all lanes of a vector alike, as one scalar.
func (m *machine) allLanes(v *value, t *syntax.Type) *value {
	all := m.computed(t.Elem, originOf(v), v.reads, v.isData)
	all.nonZero, all.hasNonZero = v.nonZero, v.hasNonZero
	return all
}

func originOf(v *value) origin {
	if v.isData {
		return fromMemory
	}
	return fromOther
}

// operand is a value with its type.
type operand struct {
	*value
	t *syntax.Type
}

// byLane applies a scalar operation to scalars, or to each lane of vectors. t is the
// type of the result.
func (m *machine) byLane(t *syntax.Type, op func(t *syntax.Type, scalars []operand) *value, operands ...operand) *value {
	if t.Kind != syntax.Vector {
		return op(t, operands)
	}
	apply := func(pick func(operand) *value) *value {
		scalars := slices.Clone(operands)
		for i, x := range operands {
			if x.t.Kind == syntax.Vector {
				scalars[i] = operand{pick(x), x.t.Elem}
			}
		}
		return op(t.Elem, scalars)
	}
	all := apply(func(x operand) *value { return m.allLanes(x.value, x.t) })
	v := &value{reads: all.reads, isData: all.isData, nonZero: m.isFactor(all, t.Elem), hasNonZero: true}
	if hasKnownLanes(t) || slices.ContainsFunc(operands, func(x operand) bool { return x.lanes != nil }) {
		for i := range t.Len {
			v.lanes = append(v.lanes, apply(func(x operand) *value { return m.lane(x.value, x.t, i) }))
		}
	}
	return v
}
