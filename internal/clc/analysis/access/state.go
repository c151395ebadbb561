package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// state is the variables at some point in a function, and how a work-item gets there.
type state struct {
	// variables has an entry for each slot of the function's layout. It is nil for a
	// variable that is not in scope.
	variables []*value
	path      *path
}

// path is a list of conditions that all hold, the latest first.
type path struct {
	parent *path
	length int
	cond   bounds.Ref
	// all is the condition that the whole list holds.
	all bounds.Ref
}

// running reports whether a work-item may get here.
func (s state) running() bool { return s.path.all != bounds.False }

func (m *machine) extend(p *path, cond bounds.Ref) *path {
	if cond == bounds.True {
		return p
	}
	return &path{parent: p, length: p.length + 1, cond: cond, all: m.And(p.all, cond)}
}

// commonPath returns the conditions with which both a and b start.
func commonPath(a, b *path) *path {
	for a != b {
		if a.length < b.length {
			a, b = b, a
		}
		a = a.parent
	}
	return a
}

// condSince returns the condition that all of p holds, given that its start does.
func (m *machine) condSince(p, start *path) bounds.Ref {
	m.workLeft--
	if p == start {
		return bounds.True
	}
	return m.And(m.condSince(p.parent, start), p.cond)
}

// slotsPerWork is the number of variables that count as one unit of work to copy.
const slotsPerWork = 16

// fork returns a copy of s for the work-items for which cond holds.
func (m *machine) fork(s state, cond bounds.Ref) state {
	m.workLeft -= len(s.variables) / slotsPerWork
	return state{slices.Clone(s.variables), m.extend(s.path, cond)}
}

// leave returns the current state, and stops it: its work-items go on somewhere else.
func (m *machine) leave() state {
	left := m.state
	m.state = m.fork(left, bounds.False)
	return left
}

// branch runs then for the work-items for which cond holds, and otherwise for the rest.
func (m *machine) branch(cond bounds.Ref, then, otherwise func()) {
	before := m.state
	m.state = m.fork(before, cond)
	then()
	afterThen := m.state
	m.state = state{before.variables, m.extend(before.path, m.Not(cond))}
	otherwise()
	m.join(afterThen)
}

// join merges other states into the current one. No work-item may be in two of them.
func (m *machine) join(others ...state) {
	// Later states share longer paths, so taking them first keeps the conditions short.
	for _, other := range slices.Backward(others) {
		if !m.running() {
			m.state = other
		} else if other.running() {
			m.joinRunning(other)
		}
	}
}

func (m *machine) joinRunning(other state) {
	common := commonPath(m.path, other.path)
	isOther := m.condSince(other.path, common)
	for slot, v := range other.variables {
		if v == nil || m.variables[slot] == nil {
			m.variables[slot] = nil
		} else {
			m.variables[slot] = m.choose(m.frame.types[slot], isOther, v, m.variables[slot])
		}
	}
	m.path = m.extend(common, m.Or(isOther, m.condSince(m.path, common)))
}
