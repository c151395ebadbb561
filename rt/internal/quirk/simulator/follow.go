package simulator

import (
	"sync"
	"time"
)

// followInterval is how often the log is read while kernels run.
const followInterval = 200 * time.Millisecond

// follow passes on findings as they are made until stop is called, since a kernel with a race
// may never end. It calls no driver, which Oclgrind would not survive beside a running kernel.
func (s *Simulator) follow() (stop func()) {
	stopped := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		ticker := time.NewTicker(followInterval)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				s.findingsMu.Lock()
				_ = s.log.readSoFar(passOnTo(s.launches)) // The next readLog reports a failure.
				s.findingsMu.Unlock()
			}
		}
	})
	return func() {
		close(stopped)
		following.Wait()
	}
}
