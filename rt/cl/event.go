package cl

import "github.com/clbindgen/clbindgen/rt/cl/internal/stacks"

// Status is the state of an event. A negative value is the [Error] that
// stopped its command.
type Status int32

// The states of an event that has not failed.
const (
	Complete Status = iota
	Running
	Submitted
	Queued
)

// CreateUserEvent calls clCreateUserEvent.
func (c Context) CreateUserEvent() (Event, error) {
	e, err := clCreateUserEvent.create(uintptr(c))
	return Event(e), err
}

// SetStatus calls clSetUserEventStatus.
func (e Event) SetStatus(s Status) (err error) {
	set := func() { err = clSetUserEventStatus.call(uintptr(e), uintptr(s)) }
	if s < Complete {
		stacks.RunOnWide(set) // A driver may fail the commands behind e by recursion.
	} else {
		set()
	}
	return err
}

// Status returns CL_EVENT_COMMAND_EXECUTION_STATUS, without allocating.
func (e Event) Status() (Status, error) {
	frame := frames.Get().(*frame)
	defer frames.Put(frame)
	args := append(frame.args[:0], uintptr(e), uintptr(EventCommandExecutionStatus), 4, frame.resultAddress(), 0)
	err := clGetEventInfo.status(clGetEventInfo.invoke(args))
	return Status(frame.result), err
}

// Wait calls clWaitForEvents for this event.
func (e Event) Wait() error {
	frame := frames.Get().(*frame)
	defer frames.Put(frame)
	frame.result = uintptr(e)
	return clWaitForEvents.status(clWaitForEvents.invoke(append(frame.args[:0], 1, frame.resultAddress())))
}

// Retain calls clRetainEvent.
func (e Event) Retain() error { return clRetainEvent.callOn(uintptr(e)) }

// Release calls clReleaseEvent.
func (e Event) Release() error { return clReleaseEvent.callOn(uintptr(e)) }

// Marker calls clEnqueueMarkerWithWaitList.
func (q Queue) Marker(s Sync) error { return s.enqueue(clEnqueueMarkerWithWaitList, uintptr(q)) }

// Barrier calls clEnqueueBarrierWithWaitList.
func (q Queue) Barrier(s Sync) error { return s.enqueue(clEnqueueBarrierWithWaitList, uintptr(q)) }
