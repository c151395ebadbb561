package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// A kernel may read past the end of a buffer and then discard the value, so a bad read
// is refused only if it goes into a write to global memory. This file follows values
// from reads to such writes. Wherever it is not sure, it forgets the read.

// flow says that a read goes into a value, if a condition holds.
type flow struct {
	// access is an index into machine.accesses. It is negative for a loop's placeholder;
	// see carriedVariable.standIn.
	access int
	cond   bounds.Ref
	// partial reports that only some of the bytes that were read may go in.
	partial bool
	// subtracted reports that it has been on the right of a minus sign.
	subtracted bool
	// finite reports that it cannot make the value an infinity or a NaN.
	finite bool
}

// maxFlows limits the reads that are followed in one value.
const maxFlows = 24

// union returns the reads in a or b.
func (m *machine) union(a, b []flow) []flow {
	if len(a) == 0 {
		return b
	}
	all := slices.Clone(a)
	for _, f := range b {
		if i := indexOfFlow(all, f); i >= 0 {
			all[i].cond = m.Or(all[i].cond, f.cond)
			all[i].subtracted, all[i].finite = all[i].subtracted || f.subtracted, all[i].finite || f.finite
		} else if len(all) < maxFlows {
			all = append(all, f)
		}
	}
	return all
}

func indexOfFlow(list []flow, f flow) int {
	return slices.IndexFunc(list, func(other flow) bool { return other.access == f.access && other.partial == f.partial })
}

// onlyIf returns reads that go in only if cond holds too.
func (m *machine) onlyIf(cond bounds.Ref, reads []flow) []flow {
	var left []flow
	for _, f := range reads {
		if f.cond = m.And(f.cond, cond); f.cond != bounds.False {
			left = append(left, f)
		}
	}
	return left
}

// sumReads returns the reads that go into a sum, difference or exclusive or. It leaves
// out a read that may cancel itself, as v does in v - v and v + (w - v).
func (m *machine) sumReads(op bounds.Op, left, right []flow) []flow {
	right = slices.Clone(right)
	for i := range right {
		right[i].subtracted = right[i].subtracted || op == bounds.Sub
	}
	return slices.DeleteFunc(slices.Clone(m.union(left, right)), func(f flow) bool {
		sameRead := func(other flow) bool { return other.access == f.access }
		i, j := slices.IndexFunc(left, sameRead), slices.IndexFunc(right, sameRead)
		return i >= 0 && j >= 0 && (op == bounds.Xor || left[i].subtracted || right[j].subtracted)
	})
}

// masked returns the reads that go into x & mask, given those of x and that mask is not zero.
// If x keeps only some bits of a read, as v & 0xff does, a computed mask may clear just those.
// Such a read then counts only if the mask has every bit set.
func (m *machine) masked(reads []flow, mask operand) []flow {
	t, isInteger := integerType(mask.t)
	if _, isConstant := m.Value(mask.node); !isInteger || isConstant {
		return reads
	}
	isFull := m.Binary(bounds.Equal, t, mask.node, m.Unary(bounds.Convert, t, m.Const(-1)))
	var left []flow
	for _, f := range reads {
		if f.partial {
			left = append(left, m.onlyIf(isFull, []flow{f})...)
		} else {
			left = append(left, f)
		}
	}
	return left
}

// partly returns a copy of reads, marked as going only partly into a value.
func partly(reads []flow) []flow {
	var parts []flow
	for _, f := range reads {
		if f.partial = true; indexOfFlow(parts, f) < 0 {
			parts = append(parts, f)
		}
	}
	return parts
}

func (m *machine) chooseReads(cond bounds.Ref, then, otherwise []flow) []flow {
	var common, onlyThen, onlyOtherwise []flow
	for _, f := range then {
		if slices.Contains(otherwise, f) {
			common = append(common, f)
		} else {
			onlyThen = append(onlyThen, f)
		}
	}
	for _, f := range otherwise {
		if !slices.Contains(common, f) {
			onlyOtherwise = append(onlyOtherwise, f)
		}
	}
	return m.union(m.union(common, m.onlyIf(cond, onlyThen)), m.onlyIf(m.Not(cond), onlyOtherwise))
}

// productReads returns the reads of x that go into x * y or x & y. If y comes from a buffer,
// it may be a zero that is there to discard x, so x's reads are forgotten. But a NaN times
// zero is a NaN, so a read that could make x one still goes in.
func (m *machine) productReads(x, y operand) []flow {
	reads := m.onlyIf(m.isFactor(y.value, y.t), x.reads)
	if x.value == y.value || !y.isData && len(y.reads) == 0 {
		return reads
	}
	return slices.DeleteFunc(reads, func(f flow) bool { return f.finite || x.t.Kind != syntax.Float })
}

// finitely returns a copy of reads, marked as unable to make a value an infinity or a NaN.
// That is so once they have passed through an integer, or a limit such as fmin.
func finitely(reads []flow) []flow {
	reads = slices.Clone(reads)
	for i := range reads {
		reads[i].finite = reads[i].access >= 0
	}
	return reads
}

// isFactor returns the condition under which v is no mask or weight of zero, which would
// discard the other factor of a product. For a buffer's contents, see productReads.
func (m *machine) isFactor(v *value, t *syntax.Type) bounds.Ref {
	switch {
	case v.hasNonZero:
		return v.nonZero
	case v.isData:
		return bounds.True
	case t.IsInteger():
		return m.NonZero(v.node)
	}
	return bounds.False
}

// leavesChoice returns the condition under which a minimum or maximum with x can give its
// other operand. It cannot if x is the last number of its type, as in min(v, 0u).
func (m *machine) leavesChoice(op bounds.Op, x operand) bounds.Ref {
	t, isInteger := integerType(x.t)
	if !isInteger || x.isData {
		return bounds.True
	}
	last, greatest := t.Limits()
	if op == bounds.Max {
		last = greatest
	}
	return m.Not(m.Binary(bounds.Equal, t, x.node, m.Const(last)))
}
