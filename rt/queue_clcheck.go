//go:build clcheck

package rt

import (
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/hazard"
)

// checkIfTagged has every queue look for races, as the build tag clcheck asks.
func checkIfTagged(q *command.Queue) { hazard.Attach(q) }
