// Package stdio gets what kernels print onto standard output. Drivers print through
// C's stdout, whose buffer nothing flushes when a Go program exits.
package stdio

import (
	"sync"
	"sync/atomic"
)

var expected atomic.Bool

// Expect is called when a program that may print has been built. Until then,
// Flush costs nothing.
func Expect() { expected.Store(true) }

var flush = sync.OnceValue(findFlush)

// Flush flushes C's stdout. It is called after a wait for commands.
func Flush() {
	if expected.Load() {
		flush()()
	}
}
