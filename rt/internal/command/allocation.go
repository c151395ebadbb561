package command

// AllocationMonitor is a [Monitor] that also hears of the buffers that are allocated for its
// queue and not cleared.
type AllocationMonitor interface {
	Monitor
	// Uninitialized is called before the buffer's first use.
	Uninitialized(buffer Memory) error
}

// NoteUninitialized tells q's monitors of a new buffer that holds arbitrary bytes.
func (q *Queue) NoteUninitialized(buffer Memory) error {
	for _, m := range q.monitors {
		if listener, ok := m.(AllocationMonitor); ok {
			if err := listener.Uninitialized(buffer); err != nil {
				return err
			}
		}
	}
	return nil
}
