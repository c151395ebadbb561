package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/parser/internal/syntax"
)

// A kernel may read past the end of a buffer and then discard the value, so a bad read
// is refused only if it goes into a write to global memory. This file follows values
// from reads to such writes. Wherever it is not sure, it forgets the read.

// flow says that a read goes into a value, if a condition holds.
type flow struct {
	// access is an index into machine.accesses, or is negative for a stand-in.
	access int
	cond   bounds.Ref
	// partial reports that only some of the bytes that were read may go in.
	partial bool
	// subtracted reports that it has been on the right of a minus sign.
	subtracted bool
}

const (
	// maxFlows limits the reads that are followed in one value.
	maxFlows = 24
	// maxUses limits the writes that are recorded for one read.
	maxUses = 4
)

// union returns the reads in a or b.
func (m *machine) union(a, b []flow) []flow {
	if len(a) == 0 {
		return b
	}
	all := slices.Clone(a)
	for _, f := range b {
		if i := indexOfFlow(all, f); i >= 0 {
			all[i].cond, all[i].subtracted = m.Or(all[i].cond, f.cond), all[i].subtracted || f.subtracted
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

// masked returns the reads that go through a mask that is not zero. Those of which only
// some bits are left could miss the bits of a computed mask, unless it has them all.
func (m *machine) masked(reads []flow, mask operand) []flow {
	t, isInteger := integerType(mask.t)
	if _, isConstant := m.Value(mask.node); !isInteger || isConstant || mask.isData {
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

// partly returns reads of which some bytes may be dropped.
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

// isFactor returns the condition under which a product with v keeps its other factor.
// A mask or weight that is zero discards it. The contents of a buffer are not taken for
// a mask, or no product of two buffers could be checked.
func (m *machine) isFactor(v *value, t *syntax.Type) bounds.Ref {
	_, isInteger := integerType(t)
	switch {
	case v.hasNonZero:
		return v.nonZero
	case v.isData:
		return bounds.True
	case isInteger:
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

// storedAt is a place in a parameter's buffer.
type storedAt struct {
	param  int
	offset bounds.Ref
}

// overwrite records that a write of v replaces what earlier writes put at the same
// place, and notes the reads that v puts there.
func (m *machine) overwrite(at target, v *value) {
	place := storedAt{at.param, at.offset}
	for _, i := range m.stored[place] {
		read := &m.accesses[i]
		stays := m.Not(m.And(at.cond, m.condSince(m.path, commonPath(m.path, read.path))))
		read.uses.cond, read.partialUses.cond = m.And(read.uses.cond, stays), m.And(read.partialUses.cond, stays)
	}
	m.noteStored(place, v)
}

func (m *machine) noteStored(place storedAt, v *value) {
	for _, f := range v.reads {
		if f.access >= 0 && len(m.stored[place]) < maxFlows && !slices.Contains(m.stored[place], f.access) {
			m.stored[place] = append(m.stored[place], f.access)
		}
	}
	for _, lane := range v.lanes {
		m.noteStored(place, lane)
	}
}

// keepStored is called before a write that only adds to what p points to.
func (m *machine) keepStored(p *value) {
	for _, t := range p.targets {
		delete(m.stored, storedAt{t.param, t.offset})
	}
}

// use records that v is written to global memory, if cond holds here.
func (m *machine) use(v *value, cond bounds.Ref) {
	for _, f := range v.reads {
		if f.access < 0 {
			continue
		}
		read := &m.accesses[f.access]
		uses := &read.uses
		if f.partial {
			uses = &read.partialUses
		}
		if uses.count < maxUses {
			getsHere := m.condSince(m.path, commonPath(m.path, read.path))
			uses.cond, uses.count = m.Or(uses.cond, m.And(m.And(f.cond, cond), getsHere)), uses.count+1
		}
	}
	for _, lane := range v.lanes {
		m.use(lane, cond)
	}
	for _, part := range v.members {
		m.use(part.value, cond)
	}
}
