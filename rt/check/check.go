// Package check turns on checked mode for one queue. The build tag clcheck does so for all:
//
//	go test -tags clcheck ./...
//
// In checked mode the device checks each access that is not proved to stay inside its
// buffer or array. A bad read gives zero, a bad write is dropped, and the next wait on the
// queue returns an [*rt.AccessError]. The host refuses commands that race with those of
// other queues, and launches with too few dimensions.
//
// Kernels need no change, but their source must be embedded. What cannot be checked is
// logged once, as a warning through log/slog.
//
// It is apart from package rt so that other applications link no parser. In tests, use
// package rttest.
package check

import (
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/hazard"
)

// On puts a queue in checked mode.
func On() rt.QueueOption { return rt.QueueOption(command.NewOption(0, hazard.Attach)) }
