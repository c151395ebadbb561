package rt

import "errors"

// outlastCommands delays destroying r, which nobody else has yet, until the
// commands that use it have ended. Drivers should see to that, but PoCL frees
// a sampler, or an image over a buffer, that a queued kernel will read.
func (r *resource) outlastCommands() {
	if !r.owner.devices[0].pocl() {
		return
	}
	destroy := r.destroy
	r.commands = new(watchList)
	r.destroy = func() error {
		// A command's failure is for its queue or event to report.
		if _ = r.commands.failure(); !r.commands.active() {
			return destroy()
		}
		r.owner.hold()
		go func() {
			defer r.owner.release()
			for _, m := range r.commands.pending() {
				_ = m.block()
				m.release()
			}
			_ = errors.Join(r.commands.free(), destroy()) // Close has returned.
		}()
		return nil
	}
}

// tellHeld gives the command's event to the resources that outlast commands.
func (s *submission) tellHeld(m *mark) {
	for _, r := range s.held {
		if r.commands != nil {
			r.commands.add(m)
		}
	}
}
