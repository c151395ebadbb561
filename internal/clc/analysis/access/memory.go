package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// access is a read or write of an object.
type access struct {
	accessKey
	index int // of a token
	path  *path
	// updates is set for a write that reads first.
	updates bool
	// For a read, uses holds the writes to global memory that all of its bytes go into, and
	// partialUses those that only some may.
	uses, partialUses useList
}

type accessKey struct {
	param           int
	offset, reached bounds.Ref
	extent
	write bool
	specialUse
}

// specialUse describes an access to an image, or a test of an alignment or an assumption. It is zero
// for an access to memory.
type specialUse struct {
	kind      bounds.Kind
	dimension int
	function  string
	// hasHostSampler is set if the access is made only if a sampler argument lets it leave the image.
	hasHostSampler bool
}

// extent is the size of an access. If partial is set, the device may touch only some
// of those bytes, or only some may hold data.
type extent struct {
	size    int
	partial bool
}

type useList struct {
	cond  bounds.Ref // the condition that one of the writes happens
	count int
}

// extentOf returns the extent of an access to a whole value of a type.
func extentOf(t *syntax.Type) extent {
	hasPadding := t.Kind == syntax.Struct || t.Kind == syntax.Union || t.Kind == syntax.Vector && t.Len == 3
	return extent{t.Size, hasPadding}
}

func (a *access) rank() int {
	if a.write {
		return 0
	}
	return 1
}

func (a *access) describe(position func(int) (string, int)) bounds.Access {
	out := bounds.Access{
		Param: a.param, Kind: a.kind, Dimension: a.dimension, Function: a.function, Write: a.write, Updates: a.updates,
		Offset: a.offset, Size: a.size, Reached: a.reached, Partial: a.partial,
	}
	out.File, out.Line = position(a.index)
	switch {
	case a.kind == bounds.Alignment:
		out.Matters = boolConst(a.function != "")
	case a.kind == bounds.Assumption:
		out.Matters = bounds.False
	case a.write, a.kind == bounds.Format:
		out.Matters = bounds.True
	case a.uses.cond != bounds.False:
		out.Matters = a.uses.cond
	default:
		out.Matters, out.Partial = a.partialUses.cond, true
	}
	return out
}

// record notes an access through a pointer, for each parameter that it may point into.
// It returns those accesses as the reads that go into a value.
func (m *machine) record(p *value, e extent, write bool, index int) []flow {
	if e.size == 0 {
		m.escape(p, index, reasonUnreadable)
		return nil
	}
	var reads []flow
	for _, t := range p.targets {
		key := accessKey{param: t.param, offset: t.offset, reached: m.And(m.path.all, t.cond), extent: e, write: write}
		reads = append(reads, m.addAccess(key, index)...)
	}
	return reads
}

// addAccess notes an access, and returns it as a read that goes into a value. It returns none
// if the access is never made, or is to no object.
func (m *machine) addAccess(key accessKey, index int) []flow {
	if key.param < 0 || key.reached == bounds.False {
		return nil
	}
	if found := &m.found[key.param]; key.kind.TouchesObject() {
		found.Reads, found.Writes = found.Reads || !key.write, found.Writes || key.write
	}
	i, ok := m.accessIndex[key]
	if !ok {
		i = len(m.accesses)
		m.accesses, m.accessIndex[key] = append(m.accesses, access{accessKey: key, index: index, path: m.path}), i
	}
	return []flow{{access: i, cond: bounds.True}}
}

// read returns the value of type t that is read through a pointer.
func (m *machine) read(p *value, t *syntax.Type, e extent, index int) *value {
	reads := m.record(p, e, false, index)
	return m.computed(t, fromMemory, reads, len(reads) > 0)
}

// write stores a value through a pointer.
func (m *machine) write(p, v *value, e extent, index int) {
	m.record(p, e, true, index)
	m.escape(v, index, reasonStored)
	for _, t := range p.targets {
		if t.param >= 0 && m.spaceOf(t.param) == syntax.Global && m.running() {
			m.overwrite(t, v)
			m.use(v, t.cond)
		}
	}
}

// noteUpdate records that a write through a pointer, of some extent, reads the old value first.
func (m *machine) noteUpdate(p *value, e extent, index int) {
	for _, write := range m.record(p, e, true, index) {
		a := &m.accesses[write.access]
		a.updates, m.found[a.param].Reads = true, true
	}
}
