package event

import "context"

// Faults knows the faults of kernels that an event reports. They are no failure of its command,
// so the commands that wait for it still run.
type Faults interface {
	// Report returns them, for a command that has ended. number tells the events of one Faults apart.
	Report(ctx context.Context, number uint64) error
}

// SetFaults is called before the program has e.
func (e *Event) SetFaults(faults Faults, number uint64) { e.faults, e.faultsNumber = faults, number }

// ReportFaults returns the faults for a command that has ended without failure, or nil.
func (e *Event) ReportFaults(ctx context.Context) error {
	if e.faults == nil {
		return nil
	}
	return e.faults.Report(ctx, e.faultsNumber)
}
