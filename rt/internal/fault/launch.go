package fault

// Use is what a launch may do to the memory of one parameter. Its Trail is nil if there is none.
type Use struct {
	Range
	Reads bool
}

// Launch carries marks through a launch that has been queued, and adds its own ticket to what it
// writes. The first so many uses are those that write. f is empty before and after.
//
// The driver's work evicts this code from the processor's caches between launches. So in a loop
// that writes the same memory again and again, a launch only sets a bit, under one lock.
func (f *Flow) Launch(uses []Use, outputs int, ticket Ticket) {
	// What a launch reads from its only output goes nowhere else.
	first := 0
	if outputs == 1 {
		first = 1
	}
	for i := first; i < len(uses); i++ {
		if u := &uses[i]; u.Reads && u.Trail.IsMarked() {
			f.Read(u.Range)
		}
	}
	for i := range outputs {
		u := &uses[i]
		if u.Trail == nil || ticket.group == nil && f.marks.isEmpty() && !u.Trail.IsMarked() {
			continue
		}
		m := u.lockRecent()
		if m == nil {
			f.markInFull(u, i < first, ticket)
			continue
		}
		if !f.marks.isEmpty() {
			m.add(&f.marks)
		}
		m.addLaunch(ticket)
		u.Trail.mu.Unlock()
	}
	if !f.marks.isEmpty() {
		f.marks.clear()
	}
}

// markInFull marks any output of a launch. isLeftOut says that f lacks the output's own marks.
func (f *Flow) markInFull(u *Use, isLeftOut bool, ticket Ticket) {
	how := Recompute
	if u.Reads {
		how = Update
		if isLeftOut {
			f.Read(u.Range)
		}
	}
	f.marks.addLaunch(ticket)
	f.mark(u.Range, how)
}
