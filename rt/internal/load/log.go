package load

import "sync"

// warnings is what the compiler says about the user's own text, when another text was built.
type warnings struct {
	sync.Mutex
	areMissing bool
	text       string
}

// Log returns what the compiler wrote. After a build from source, the first call compiles the
// user's own text for its warnings, which costs nothing to those who never ask.
func (p *Program) Log() string {
	w := &p.warnings
	w.Lock()
	defer w.Unlock()
	if w.areMissing {
		c := compilation{program: p, flags: p.text.Flags}
		if object, err := c.run(p.text.Source, Object); err == nil {
			p.device.Scope.Postpone(object.Release())
			w.areMissing = false
		}
		if len(c.messages) > 0 {
			w.areMissing, w.text = false, c.log
		}
	}
	return joinLogs(w.text, p.log)
}
