package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

// maxUses limits the writes that are recorded for one read.
const maxUses = 4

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

// keepStored is called before an update such as *p += v. The old value goes into the new
// one, so the reads that were stored there must not count as overwritten.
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
