package rt

// outlastCommands delays destroying r, which nobody else has yet, until the
// commands that use it have ended. Drivers should see to that, but PoCL frees
// a sampler, or an image over a buffer, that a queued kernel will read.
func (r *resource) outlastCommands() {
	if !r.owner.devices[0].quirks.FreesObjectsInUse {
		return
	}
	destroy := r.destroy
	r.commands = new(watchList)
	r.destroy = func() error { return r.commands.freeAfter(r.owner, destroy) }
}

// tellHeld gives the command's event to the resources that outlast commands.
func (s *submission) tellHeld(m *mark) {
	for _, r := range s.held {
		if r.commands != nil {
			r.commands.add(m)
		}
	}
}
