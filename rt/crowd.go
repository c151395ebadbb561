package rt

import (
	"sync/atomic"
	"time"
)

// A goroutine that waits in the driver takes a thread, and Go ends a process
// that has 10,000. So past this many, they wait by asking now and then.
const maxBlocked = 256

var blocked atomic.Int32

// enterDriver reports whether the caller may wait in the driver, and must then
// call leaveDriver. Oclgrind runs nothing unless somebody waits, but its calls
// take turns, and so take one thread.
func (c *contextState) enterDriver() bool {
	if blocked.Add(1) <= maxBlocked || c.devices[0].quirks.RunsOnlyWhenWaited {
		return true
	}
	leaveDriver()
	return false
}

func leaveDriver() { blocked.Add(-1) }

// doze is block without a thread.
func (m *mark) doze() error {
	if err := m.flush(); err != nil {
		return err
	}
	for pause := 50 * time.Microsecond; ; pause = min(2*pause, 250*time.Millisecond) {
		if ended, err := m.poll(); ended || err != nil {
			return err
		}
		time.Sleep(pause)
	}
}
