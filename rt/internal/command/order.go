package command

// OrderMonitor is a monitor that follows the order between commands. So it must also
// hear of what bypasses Submit and Wait. A queue has one at most.
type OrderMonitor interface {
	Monitor
	// Lend says that another library may use the driver's queue until end is called.
	Lend() (end func())
	// Announce is given a transfer that will be submitted in pieces, which name no memory
	// of the user's. It may refuse the whole. Otherwise, end is called once all have ended.
	Announce(c *Command) (end func(), err error)
}

// FollowsOrder reports whether q has an [OrderMonitor].
func (q *Queue) FollowsOrder() bool { return q.order != nil }

// Share says that another library may use the driver's queue from now on.
func (q *Queue) Share() {
	q.records.Share()
	q.Lend()
}

// Lend says that another library may use the driver's queue until end is called.
func (q *Queue) Lend() (end func()) {
	q.records.Lend()
	if q.order == nil {
		return func() {}
	}
	return q.order.Lend()
}

// announce calls [OrderMonitor.Announce], if q has such a monitor.
func (q *Queue) announce(c *Command) (end func(), err error) {
	if q.order == nil {
		return func() {}, nil
	}
	copied := *c // Otherwise c would have to be on the heap.
	return q.order.Announce(&copied)
}
