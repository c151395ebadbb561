//go:build clcheck

package rt

import (
	"github.com/clbindgen/clbindgen/rt/internal/checked"
	"github.com/clbindgen/clbindgen/rt/internal/command"
)

// checkIfTagged puts every queue in checked mode, as the build tag clcheck asks.
func checkIfTagged(q *command.Queue) { checked.Attach(q, checked.Config{}) }
