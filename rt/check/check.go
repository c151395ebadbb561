// Package check turns on checked mode for one queue.
package check

import (
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/checked"
)

// On puts a queue in checked mode, as the build tag clcheck does for all queues.
func On() rt.QueueOption { return rt.QueueOption(checked.Option(checked.Config{})) }
