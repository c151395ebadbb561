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
			all[i].cond = m.Or(all[i].cond, f.cond)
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
