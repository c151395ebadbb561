package guard

import (
	"math"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// value is what the prover knows of a variable or an expression.
type value struct {
	kind      kind
	dependsOn dependence
	// declared is the type of a local variable.
	declared *declaredType

	// These are for a globalID and the other answers about the work-item.
	dim int
	// limit is the largest global id, or global size, that no conversion so far has
	// changed.
	limit uint64
	// groupLimit is set if the value is computed from the size of the work-item's
	// group, and is the largest group id for which that computation is right.
	groupLimit uint64
	// A globalID stands for the id times scale, plus either offset or shift. An offset is a
	// small constant that is not negative. A shift is any other number, and has the value's type.
	scale, offset int64
	shift         *formula
	// pointerSized reports that the value's type may have only 32 bits on a device.
	pointerSized bool

	arg     *launchexpr.Arg // of an aggregate
	formula *formula        // of a number
	lanes   []value         // of a vector
}

type kind uint8

const (
	unknown    kind = iota
	globalID        // get_global_id
	vector          // a vector whose lanes are tracked
	number          // an integer that the host can compute
	aggregate       // a struct, union or image that was passed, or is part of one that was
	groupID         // get_group_id
	localID         // get_local_id
	groupSize       // get_local_size
	groupCount      // get_num_groups
	groupStart      // groupID times groupSize
	globalSize      // get_global_size
)

// dependence is a set of the things, besides arguments and memory, that a value may
// be computed from.
type dependence uint8

const (
	onID    dependence = 1 << iota // a global id
	onGroup                        // the size of the groups or of the launch
)

// declaredType is a type that is written in a declaration or a cast. For one that C
// chooses in silence, TypeName is zero.
type declaredType struct {
	*syntax.Type
	clc.TypeName
}

// forget returns a value of which nothing is known but what it depends on.
func (v value) forget() value { return value{dependsOn: v.dependsOn} }

// vectorOf returns the vector that has some lanes.
func vectorOf(lanes []value) value {
	v := value{kind: vector, lanes: lanes}
	for _, lane := range lanes {
		v.dependsOn |= lane.dependsOn
	}
	return v
}

// lane returns lane i of a vector.
func (v value) lane(i int) value {
	if v.kind != vector || i >= len(v.lanes) {
		return v.forget()
	}
	return v.lanes[i]
}

// convert returns what is still known about a value after conversion to t.
func (v value) convert(t *declaredType) value {
	switch {
	case t.Unknown, t.IsEnum, v.kind == unknown:
	case v.kind == vector:
		if t.Kind == syntax.Vector && t.Len == len(v.lanes) {
			lanes := make([]value, t.Len)
			for i, lane := range v.lanes {
				lanes[i] = lane.convert(&declaredType{t.Elem, t.TypeName})
			}
			return vectorOf(lanes)
		}
	case v.kind == aggregate:
		if t.IsRecord() { // C converts a struct only to its own type.
			return v
		}
	case t.Kind == syntax.Integer:
		return v.convertInteger(t)
	}
	return v.forget()
}

func (v value) convertInteger(t *declaredType) value {
	largest := maxValue(t.Type)
	isWritten := t.End != 0
	pointerSized := t.PointerSized || v.pointerSized && !isWritten && t.Size == 8
	if v.shift != nil && (t.Size > v.shift.typ.Size || t.Size == 8 && v.pointerSized && !pointerSized) {
		v = v.settled() // The new type is wider, at least on some devices.
	}
	v.declared, v.pointerSized = nil, pointerSized
	switch v.kind {
	case unknown:
	case number:
		if v.formula = v.formula.convert(t.Type); v.formula == nil {
			return value{}
		}
	case globalID:
		v.shift = v.shift.withType(t.Type)
		return v.fitting(largest)
	default:
		return v.workItemFitting(largest)
	}
	return v
}

// maxGroupSize is more work-items than any device allows in a group.
const maxGroupSize = math.MaxInt16

// workItemFitting limits an answer about the work-item, other than its global id, to
// the launches in which it is at most largest.
func (v value) workItemFitting(largest uint64) value {
	switch v.kind {
	case groupID:
		v.groupLimit = leastLimit(v.groupLimit, largest)
	case groupCount:
		v.groupLimit = leastLimit(v.groupLimit, largest-1)
	case localID, groupSize:
		if largest < maxGroupSize {
			return v.forget()
		}
	default:
		v.limit = min(v.limit, largest)
	}
	return v
}

// fitting limits a globalID to the ids for which its value is at most largest.
func (v value) fitting(largest uint64) value {
	if uint64(v.offset+v.scale) > largest {
		return v.forget()
	}
	v.limit = min(v.limit, (largest-uint64(v.offset))/uint64(v.scale))
	return v
}

// maxValue returns the largest value of an integer type.
func maxValue(t *syntax.Type) uint64 {
	limit := uint64(math.MaxUint64) >> (64 - 8*t.Size)
	if t.Signed {
		limit >>= 1
	}
	return limit
}

// leastLimit returns the lesser of two limits, where 0 stands for none.
func leastLimit(a, b uint64) uint64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// readID returns the global id in a dimension, and notes that the kernel reads it.
func (p *prover) readID(dim int) value {
	p.seen.idsRead[dim] = true
	return value{kind: globalID, dependsOn: onID, dim: dim, limit: math.MaxUint64, scale: 1, pointerSized: true}
}
