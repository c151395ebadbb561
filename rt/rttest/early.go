package rttest

import (
	"fmt"
	"os"
	"time"
)

// earlyDelay is how long a finding waits for the end of its test, where it is told once and in
// the usual form.
const earlyDelay = 500 * time.Millisecond

// foundEarly is found for a mistake that may keep the test from ending, as a race in a loop
// can. A test that times out or is killed loses its log, so the finding goes to standard error too
// if the test goes on.
func (r *reporter) foundEarly(err error) {
	r.found(err)
	time.AfterFunc(earlyDelay, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.ended {
			fmt.Fprintf(os.Stderr, "rttest: %s is still running, and will fail: %v\n", r.t.Name(), err)
		}
	})
}
