package fault

import (
	"context"
	"slices"
)

// marks is all that may have spoilt some data.
type marks struct {
	suspects []suspects // at most one for each group
	faults   []*fault
}

func (m *marks) isEmpty() bool { return len(m.suspects) == 0 && len(m.faults) == 0 }

func (m *marks) equals(other *marks) bool {
	return slices.Equal(m.suspects, other.suspects) && slices.Equal(m.faults, other.faults)
}

// clear empties m, but keeps its room.
func (m *marks) clear() {
	clear(m.suspects)
	clear(m.faults)
	m.suspects, m.faults = m.suspects[:0], m.faults[:0]
}

// isAllUnread reports true only if m has marks, and all are launches whose records are unread.
func (m *marks) isAllUnread() bool {
	for i := range m.suspects {
		if s := &m.suspects[i]; s.asOf == 0 || s.asOf != s.group.changes.Load() {
			return false
		}
	}
	return len(m.suspects) > 0 && len(m.faults) == 0
}

// refresh replaces the suspects whose records have been read with their faults, if any.
func (m *marks) refresh() {
	kept := 0
	for i := range m.suspects {
		s := &m.suspects[i]
		if version := s.group.version(); version == 0 || version != s.asOf {
			unread, faulty := s.status()
			for slot := range faulty.all {
				m.addFault(s.group.faults[slot])
			}
			if s.slots, s.asOf = unread, version; unread == (slotSet{}) {
				continue
			}
		}
		if kept != i {
			m.suspects[kept] = *s
		}
		kept++
	}
	clear(m.suspects[kept:])
	m.suspects = m.suspects[:kept]
	m.dropFaults((*fault).isSpent)
}

func (m *marks) dropFaults(drop func(*fault) bool) {
	if len(m.faults) > 0 {
		m.faults = slices.DeleteFunc(m.faults, drop)
	}
}

// add makes m the union of both.
func (m *marks) add(other *marks) {
	if len(m.suspects) == 0 {
		m.suspects = append(m.suspects, other.suspects...)
	} else {
		next := 0
		if len(other.suspects) == 1 {
			next = m.last()
		}
		for i := range other.suspects {
			next = m.addSuspects(&other.suspects[i], next)
		}
	}
	for _, f := range other.faults {
		m.addFault(f)
	}
}

// addLaunch adds the launch of a ticket, if any.
func (m *marks) addLaunch(t Ticket) {
	if t.group == nil {
		return
	}
	if n := len(m.suspects); n > 0 {
		if s := &m.suspects[n-1]; s.group == t.group && s.generation == t.number/groupSize {
			s.slots[t.number%groupSize/64] |= 1 << (t.number % 64)
			s.asOf = min(s.asOf, t.asOf)
			return
		}
	}
	s := t.suspects()
	m.addSuspects(&s, 0)
}

// last returns the index at which the latest launches are most likely to be.
func (m *marks) last() int { return max(len(m.suspects)-1, 0) }

// addSuspects looks for the group of s from an index on, and returns the index after it. Two
// lists mostly have their groups in the same order, so their union takes linear time.
func (m *marks) addSuspects(s *suspects, i int) (next int) {
	for range m.suspects {
		if i >= len(m.suspects) {
			i = 0
		}
		old := &m.suspects[i]
		i++
		if old.group == s.group && old.generation == s.generation {
			for word := range old.slots {
				old.slots[word] |= s.slots[word]
			}
			old.asOf = min(old.asOf, s.asOf)
			return i
		}
	}
	m.suspects = append(m.suspects, *s)
	return 0
}

// addFault keeps the list short however long a program goes on failing: it leaves out repeats,
// and a fault that has been told gives way to another of the same check.
func (m *marks) addFault(f *fault) {
	if slices.ContainsFunc(m.faults, func(old *fault) bool { return old.notice == f.notice }) {
		return
	}
	m.dropFaults(func(old *fault) bool { return old.site == f.site && old.told.Load() })
	if !f.told.Load() || !slices.ContainsFunc(m.faults, func(old *fault) bool { return old.site == f.site }) {
		m.faults = append(m.faults, f)
	}
}

// settle finds out about the suspects that have ended. Any other has had no part in the data
// so far.
func (m *marks) settle(ctx context.Context) error {
	for i := range m.suspects {
		s := &m.suspects[i]
		if err := s.group.records.settle(ctx, s); err != nil {
			return err
		}
	}
	m.refresh()
	return nil
}
