package event

// Order is what the race detector knows about an event's place among the commands of its
// context. Other events have none.
type Order interface {
	// Ended says that the program has seen the event end, or has ended it.
	Ended(failed bool)
	// Escaped says that the program may learn of the event's end, or make commands wait
	// for it, in a way that the race detector cannot see.
	Escaped()
}

// Order returns what SetOrder has kept, or nil.
func (e *Event) Order() Order {
	if order := e.order.Load(); order != nil {
		return *order
	}
	return nil
}

// SetOrder keeps order, unless e has one already.
func (e *Event) SetOrder(order Order) { e.order.CompareAndSwap(nil, &order) }

// Escape calls [Order.Escaped], if e has an order.
func (e *Event) Escape() {
	if order := e.Order(); order != nil {
		order.Escaped()
	}
}
