package bounds

// The cost of a search is counted in nodes evaluated, at some 10 ns each.
const (
	// maxSearchWork limits each of the two passes of one search.
	maxSearchWork = 30_000
	// An access starts with firstCredit, and gains creditPerDoubt whenever it is in
	// doubt. A search that finds nothing is paid from that. So a correct kernel whose
	// intervals are too wide is searched only now and then, once its credit has gone.
	firstCredit    = 4_000_000
	creditPerDoubt = 500
)

// A searcher looks for a witness of one access. It bisects the ranges of the ids and
// of the loops' iterations, and drops each part in which the intervals rule out a
// fault, until one work-item in one iteration is left.
type searcher struct {
	program
	// access has the kernel's own nodes, and only those may confirm a witness. The
	// refined ones serve to drop parts.
	access  Access
	refined refinedAccess
	limit   field
	// target is nil in a search for a bad access. Otherwise the search is for a good one there.
	target *target

	variables []variable
	// dependent is computed without the variables, which the search sets.
	dependent []Ref
	// groupSizes lists the GroupSize inputs.
	groupSizes []Ref

	credit int
	// These describe the pass under way.
	work         int
	lastIDsFirst bool
}

// variable is the Index node of a dimension or a loop.
type variable struct {
	node   Ref
	isLoop bool
	// repeats is the loop's condition. If a work-item can never be sure of it, only
	// the first iteration can be a witness.
	repeats   Ref
	onlyFirst bool
}

func newSearcher(checker *Checker, a *checkedAccess) *searcher {
	c := NewCopier(checker.refined, nil)
	s := &searcher{access: *a.Access, refined: refinedAccess{c.Copy(a.refined.offset), c.Copy(a.refined.reached)}, credit: firstCredit}
	s.limit = checker.fields[a.limit]
	s.access.Offset, s.access.Reached, s.access.Matters = c.Copy(a.Offset), c.Copy(a.Reached), c.Copy(a.Matters)
	repeats := map[Ref]Ref{}
	for _, loop := range c.copyLoops(checker.kernel.Loops) {
		repeats[loop.Iteration] = loop.Repeats
	}
	s.program = newProgram(c, checker.launch)
	sure := certainties(s.nodes)
	for _, ref := range s.computed {
		if n := s.nodes[ref]; n.Op == Index {
			isLoop, cond := n.N >= FirstLoop, repeats[ref]
			s.variables = append(s.variables, variable{ref, isLoop, cond, isLoop && (cond == False || !sure[cond].ofTrue)})
		} else {
			s.dependent = append(s.dependent, ref)
		}
	}
	for _, ref := range s.inputs {
		if s.nodes[ref].Op == GroupSize {
			s.groupSizes = append(s.groupSizes, ref)
		}
	}
	return s
}

// search reports whether it has found a witness, and stores it in w.
func (s *searcher) search(w *Witness) bool {
	s.credit = min(s.credit+creditPerDoubt, firstCredit)
	if s.credit <= 0 {
		return false
	}
	// The last work-item shows how far the launch overruns. But its index may overflow,
	// and then only an earlier one can be sure of a fault.
	spent := 0
	for _, s.lastIDsFirst = range [...]bool{true, false} {
		s.start()
		if s.bisect() {
			s.describe(w)
			return true
		}
		spent += s.work
		if s.work <= maxSearchWork { // Every part has been ruled out.
			break
		}
	}
	s.credit -= spent
	return false
}

// start gives each variable its whole range.
func (s *searcher) start() {
	s.work = 0
	for i, ref := range s.inputs {
		s.values[ref] = s.launch.read(s.fields[i])
		if s.nodes[ref].Op == GroupSize && s.values[ref].lo == 0 {
			// This is the one group that the driver can pick for any work size.
			s.values[ref] = point(1)
		}
	}
	s.run(s.computed)
	for _, v := range s.variables {
		if v.onlyFirst {
			s.values[v.node] = point(0)
		}
	}
}

func (s *searcher) evaluate() {
	s.work += len(s.dependent) + 1
	s.run(s.dependent)
}

// bisect reports whether there is a witness within the variables' ranges. If there is,
// it leaves them at that witness, and otherwise as they were.
func (s *searcher) bisect() bool {
	if s.work > maxSearchWork {
		return false
	}
	s.evaluate()
	if s.rulesOutWitness() {
		return false
	}
	v := s.widestVariable()
	if v == nil {
		return s.confirmInAnyGroup(0, s.launch.maxGroup) && (s.target == nil || s.target.accepts())
	}
	whole := s.values[v.node]
	middle := whole.lo + (whole.hi-whole.lo)/2
	halves := [...]interval{{whole.lo, middle}, {middle + 1, whole.hi}}
	if s.lastIDsFirst && !v.isLoop {
		halves[0], halves[1] = halves[1], halves[0]
	}
	for _, s.values[v.node] = range halves {
		if s.bisect() {
			return true
		}
	}
	s.values[v.node] = whole
	return false
}

func (s *searcher) rulesOutWitness() bool {
	if s.values[s.refined.reached] == never || s.values[s.access.Matters] == never {
		return true
	}
	return !s.seeks(s.values[s.refined.offset])
}

// seeks reports whether the access would be a witness at one of some offsets.
func (s *searcher) seeks(offsets interval) bool {
	if s.target != nil {
		return offsets.lo <= s.target.offsets.hi && s.target.offsets.lo <= offsets.hi
	}
	limit, size := s.launch.read(s.limit).lo, int64(s.access.Size)
	if s.access.Kind == Alignment {
		return !offsets.isPoint() || offsets.lo%size != 0
	}
	if s.access.Partial && limit > 0 {
		return offsets.lo <= -size || offsets.hi >= limit
	}
	return offsets.lo < 0 || offsets.hi > limit-size
}

// widestVariable returns nil if each variable has only one value left.
func (s *searcher) widestVariable() (widest *variable) {
	var width int64
	for i := range s.variables {
		if values := s.values[s.variables[i].node]; values.hi-values.lo > width {
			widest, width = &s.variables[i], values.hi-values.lo
		}
	}
	return widest
}

// confirmInAnyGroup is confirm for every group that the launch could have. The sizes in
// groupSizes before next are set, and their product leaves room for so many times more.
func (s *searcher) confirmInAnyGroup(next, room int) bool {
	if s.launch.number(localAt) != 0 || next == len(s.groupSizes) {
		return s.confirm()
	}
	ref := s.groupSizes[next]
	global := s.launch.number(globalAt + wordSize*int(s.nodes[ref].N))
	confirmed := true
	largest := min(global, max(room, 1))
	for size := 1; size <= largest && confirmed; size++ {
		s.work++
		// From OpenCL C 2.0 on, a driver may also pick a size that leaves a smaller last group.
		if global%size == 0 || size == largest {
			s.values[ref] = point(int64(size))
			confirmed = s.confirmInAnyGroup(next+1, room/size)
		}
	}
	s.values[ref] = point(1)
	return confirmed
}

// confirm reports whether the one work-item that is left surely gets to the one
// iteration of each loop that is left, and there makes an access that matters and is sought.
func (s *searcher) confirm() bool {
	s.evaluate()
	a := &s.access
	offset := s.values[a.Offset]
	if s.values[a.Reached] != always || s.values[a.Matters] != always || !offset.isPoint() || !s.seeks(offset) {
		return false
	}
	for _, v := range s.variables {
		iteration := s.values[v.node]
		if !v.isLoop || iteration.lo == 0 {
			continue
		}
		repeats := s.repeatsThrough(&v, interval{0, iteration.lo - 1})
		s.values[v.node] = iteration
		if !repeats {
			return false
		}
	}
	return true
}

// repeatsThrough reports whether a loop surely goes on after each of some iterations.
func (s *searcher) repeatsThrough(loop *variable, iterations interval) bool {
	s.values[loop.node] = iterations
	s.evaluate()
	if cond := s.values[loop.repeats]; cond != maybe || iterations.isPoint() || s.work > maxSearchWork {
		return cond == always
	}
	middle := iterations.lo + (iterations.hi-iterations.lo)/2
	return s.repeatsThrough(loop, interval{iterations.lo, middle}) && s.repeatsThrough(loop, interval{middle + 1, iterations.hi})
}

func (s *searcher) describe(w *Witness) {
	s.evaluate()
	*w = Witness{Access: s.access, At: s.values[s.access.Offset].lo, Limit: s.launch.read(s.limit).lo}
	for dim := range w.WorkItem {
		w.WorkItem[dim] = s.launch.number(offsetAt + wordSize*dim)
	}
	for _, v := range s.variables {
		if !v.isLoop {
			w.WorkItem[s.nodes[v.node].N] += int(s.values[v.node].lo)
		}
	}
}
