//go:build !clcheck

package rt

import "github.com/clbindgen/clbindgen/rt/internal/command"

// checkIfTagged does nothing without the build tag clcheck.
func checkIfTagged(*command.Queue) {}
