package access

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// loop is a loop whose body is run once, for an arbitrary iteration. Each integer that
// it changes starts as an Unknown node, which is defined afterwards if it turns out to
// depend only on the number of the iteration.
type loop struct {
	entry state
	// iteration counts from 0 up to limit.
	iteration, limit bounds.Ref
	carried          []carriedVariable
	counters         []*counter
	// firstStandIn is the first of the stand-ins that this loop made for reads.
	firstStandIn int

	// test is the condition that each iteration starts with, unless it reads memory.
	test bounds.Ref
	// repeats is the condition under which the iteration is followed by another.
	repeats bounds.Ref
	// exits holds the states in which work-items leave the loop other than by returning.
	exits []state
}

// carriedVariable is a variable that one iteration hands to the next.
type carriedVariable struct {
	slot int
	// counters has one for each of its integers: see integersOf.
	counters []*counter
	// standIn is a placeholder for the reads that earlier iterations put into the variable.
	// If it is still there at the end of an iteration, as in sum += a[i], those reads are kept.
	standIn flow
}

func (m *machine) loop(s *syntax.Loop) {
	if !m.running() {
		return
	}
	if s.TestsLast && s.Cond.Tokens().To <= m.frame.Varies && isZero(s.Cond) { // A macro's "do { ... } while (0)".
		m.join(m.breakable(func() { m.loopBody(s.Body) })...)
		return
	}
	l := &loop{entry: m.state, limit: m.unknownNode(bounds.Int64, fromLoop), firstStandIn: -m.carriedReads - 1, test: bounds.True}
	earlierReturns := len(m.frame.returns)
	m.loopDepth++
	m.state = m.fork(l.entry, bounds.True)
	l.iteration = m.iterations(l.limit)
	for _, slot := range m.assignedSlots(s) {
		m.carryVariable(l, slot, s.From)
	}
	l.exits = m.breakable(func() { m.iterate(l, s) })
	l.repeats = bounds.False
	if m.running() {
		l.repeats = m.condSince(m.path, l.entry.path)
	}
	m.loops = append(m.loops, bounds.Loop{Iteration: l.iteration, Repeats: l.repeats})
	m.defineCounters(l)
	last := m.countIterations(l)
	m.loopDepth--
	m.leaveLoop(l, last, s.From)
	m.mergeReturns(l, earlierReturns, s.From)
}

func isZero(x syntax.Expr) bool {
	c, ok := syntax.Unparen(x).(*syntax.Const)
	return ok && c.Int == 0 && c.Float == 0
}

// iterate runs one iteration.
func (m *machine) iterate(l *loop, s *syntax.Loop) {
	if s.TestsLast {
		m.loopBody(s.Body)
		m.breakUnless(s)
		return
	}
	if s.Body.Tokens().From > m.frame.Varies { // Another device may see a condition or step that this one lacks.
		m.giveUp(m.frame.Varies, reasonVaries)
	}
	accesses := len(m.accesses)
	if test := m.breakUnless(s); accesses == len(m.accesses) {
		l.test = test
	}
	m.loopBody(s.Body)
	if s.Post != nil {
		m.eval(s.Post)
	}
}

// breakUnless evaluates a loop's condition, which may be nil, and returns it.
func (m *machine) breakUnless(s *syntax.Loop) bounds.Ref {
	cond := bounds.True
	evaluate := func() {
		if s.Cond != nil {
			cond = m.condition(s.Cond)
		}
	}
	if m.MayLeave[s] {
		goesOn := m.unknownNode(bounds.Bool, fromMemory)
		m.branch(goesOn, evaluate, func() {})
		cond = m.And(goesOn, cond)
	} else {
		evaluate()
	}
	if exit := m.fork(m.state, m.Not(cond)); exit.running() {
		m.frame.breaks = append(m.frame.breaks, exit)
	}
	m.path = m.extend(m.path, cond)
	return cond
}

// loopBody runs a statement that a continue leaves.
func (m *machine) loopBody(body syntax.Stmt) {
	f, start := m.frame, m.path
	outer, jumps := f.continues, len(f.returns)+len(f.breaks)
	f.continues = nil
	m.execute(body)
	if body.Tokens().To >= f.Varies { // On another device the body may be longer, as by an else.
		m.giveUp(f.Varies, reasonVaries)
	}
	m.join(f.continues...)
	f.continues = outer
	if m.running() && jumps == len(f.returns)+len(f.breaks) {
		m.path = start // Every work-item has come to the end.
	}
}

// assignedSlots lists the variables from before a loop that it assigns.
func (m *machine) assignedSlots(s *syntax.Loop) []int {
	var slots []int
	visit := func(n syntax.Node) bool {
		if m.workLeft--; m.workLeft < 0 { // Nothing more will run.
			return false
		}
		assigned, isWrite := syntax.ExposedObject(n)
		if !isWrite {
			return true
		}
		if slot, ok := m.frame.slots[syntax.RootVariable(assigned)]; ok && m.variables[slot] != nil {
			slots = append(slots, slot)
		}
		return true
	}
	syntax.Walk(s.Cond, visit)
	syntax.Walk(s.Post, visit)
	syntax.Walk(s.Body, visit)
	slices.Sort(slots)
	return slices.Compact(slots)
}

// integer is a node with its type.
type integer struct {
	node bounds.Ref
	t    bounds.Type
}

// integersOf lists the integers in a value that a loop may count with: itself, its lanes,
// or a pointer's offset. like is the same variable before the loop, and the list is nil
// if a pointer has moved to another buffer since.
func integersOf(v, like *value, t *syntax.Type) []integer {
	if scalar, ok := integerType(t); ok {
		return []integer{{v.node, scalar}}
	}
	var list []integer
	for i := 0; hasKnownLanes(t) && i < len(v.lanes); i++ {
		list = append(list, integersOf(v.lanes[i], nil, t.Elem)...)
	}
	if now, ok := v.onlyTarget(); ok {
		if before, ok := like.onlyTarget(); ok && before.param == now.param {
			list = append(list, integer{now.offset, bounds.Uint64})
		}
	}
	return list
}

// withIntegers is the inverse of integersOf. It returns a value like another, in which
// the integers are replaced and all else is unknown.
func (m *machine) withIntegers(like *value, t *syntax.Type, nodes []bounds.Ref) *value {
	v := m.unknown(t, fromLoop)
	for i, node := range nodes {
		switch t.Kind {
		case syntax.Vector:
			v.lanes[i].node = node
		case syntax.Pointer:
			v.targets[0] = target{like.targets[0].param, node, bounds.True}
		default:
			v.node = node
		}
	}
	return v
}

// carryVariable gives a variable the value that it has at the start of an iteration.
// index is that of the loop's first token.
func (m *machine) carryVariable(l *loop, slot, index int) {
	before, t := m.variables[slot], m.frame.types[slot]
	m.carriedReads++
	carried := carriedVariable{slot: slot, standIn: flow{access: -m.carriedReads, cond: bounds.True}}
	var nodes []bounds.Ref
	for _, start := range integersOf(before, before, t) {
		c := &counter{t: start.t, start: start.node, current: m.unknownNode(start.t, fromLoop)}
		carried.counters, nodes = append(carried.counters, c), append(nodes, c.current)
	}
	if nodes == nil {
		m.escape(before, index, reasonSwapped)
	}
	v := m.withIntegers(before, t, nodes)
	v.reads = []flow{carried.standIn}
	m.variables[slot], l.carried = v, append(l.carried, carried)
}

// integersIn returns the integers of a carried variable in some state of the loop, or nil.
func (m *machine) integersIn(s state, l *loop, v carriedVariable) []integer {
	list := integersOf(s.variables[v.slot], l.entry.variables[v.slot], m.frame.types[v.slot])
	if len(list) != len(v.counters) {
		return nil
	}
	return list
}

// defineCounters finds how each iteration changes the carried integers.
func (m *machine) defineCounters(l *loop) {
	for _, v := range l.carried {
		if !m.running() { // There is only the first iteration.
			for _, c := range v.counters {
				m.definitions[c.current] = c.start
			}
			continue
		}
		for i, next := range m.integersIn(m.state, l, v) {
			if c := v.counters[i]; m.recognize(c, next.node) {
				m.definitions[c.current] = m.valueAt(c, l.iteration)
				l.counters = append(l.counters, c)
			}
		}
	}
}

// leaveLoop sets the state after a loop, whose last iteration has the number last. The
// current state is that at the end of an iteration.
func (m *machine) leaveLoop(l *loop, last bounds.Ref, index int) {
	ends := l.exits
	if m.running() {
		ends = append(slices.Clip(ends), m.state)
	}
	m.state = m.fork(l.entry, bounds.True)
	for _, v := range l.carried {
		before := l.entry.variables[v.slot]
		var nodes []bounds.Ref
		for i, c := range v.counters {
			nodes = append(nodes, m.valueAfter(l, v, i, c, last))
		}
		for _, end := range ends {
			if m.integersIn(end, l, v) == nil {
				m.escape(before, index, reasonSwapped)
				m.escape(end.variables[v.slot], index, reasonSwapped)
				nodes = nil
			}
		}
		after := m.withIntegers(before, m.frame.types[v.slot], nodes)
		after.reads = m.readsAfter(l, v, ends)
		after.isData = slices.ContainsFunc(after.reads, func(f flow) bool { return f.access >= 0 })
		m.variables[v.slot] = after
	}
	if len(l.exits) == 0 {
		m.leave()
	}
}

// valueAfter returns what counter i of a variable holds after the loop.
func (m *machine) valueAfter(l *loop, v carriedVariable, i int, c *counter, last bounds.Ref) bounds.Ref {
	alwaysExitsWith := func(node bounds.Ref) bool {
		return !slices.ContainsFunc(l.exits, func(exit state) bool {
			list := m.integersIn(exit, l, v)
			return list == nil || list[i].node != node
		})
	}
	switch {
	case c.kind == irregular:
	case alwaysExitsWith(c.current):
		return m.valueAt(c, last)
	case alwaysExitsWith(c.next):
		return m.valueAt(c, m.Binary(bounds.Add, bounds.Int64, last, bounds.One))
	}
	return m.unknownNode(c.t, fromLoop)
}

// readsAfter returns the reads that go into a variable after a loop. There are some only
// if every iteration keeps what the variable held, as a sum does.
func (m *machine) readsAfter(l *loop, v carriedVariable, ends []state) []flow {
	reads := l.entry.variables[v.slot].reads
	for _, end := range ends {
		added := end.variables[v.slot].reads
		if !slices.Contains(added, v.standIn) {
			return nil
		}
		added = slices.DeleteFunc(slices.Clone(added), func(f flow) bool { return f.access <= l.firstStandIn })
		reads = m.union(reads, m.onlyIf(m.condSince(end.path, l.entry.path), added))
	}
	return reads
}

// mergeReturns replaces the returns within a loop by one. Which work-items take it is
// not known, since that depends on all of their iterations.
func (m *machine) mergeReturns(l *loop, earlier, index int) {
	f := m.frame
	if len(f.returns) == earlier {
		return
	}
	after, returns := m.state, m.unknownNode(bounds.Bool, fromLoop)
	m.state = m.fork(l.entry, returns)
	for _, s := range f.returns[earlier:] {
		m.escape(s.variables[resultSlot], index, reasonSwapped)
	}
	f.returns = f.returns[:earlier]
	m.returnValue(m.unknown(f.Result, fromLoop))
	m.state = state{after.variables, m.extend(after.path, m.Not(returns))}
}
