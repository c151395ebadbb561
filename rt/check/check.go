// Package check turns on the race detector for one queue. The build tag clcheck does so for all:
//
//	go test -tags clcheck ./...
//
// The detector refuses a command that touches the same memory as another, where one of them
// writes and nothing orders the two. The error matches [rt.ErrRace]. It also refuses a launch
// with fewer dimensions than its kernel is written for.
//
// A kernel's accesses are checked on every queue, with or without it. In tests, use package rttest.
package check

import (
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/hazard"
)

// On gives a queue the race detector.
func On() rt.QueueOption { return rt.QueueOption(command.NewOption(0, hazard.Attach)) }
