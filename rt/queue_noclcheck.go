//go:build !clcheck

package rt

import "github.com/clbindgen/clbindgen/rt/internal/command"

// checkIfTagged does nothing without the build tag clcheck, so that no parser is linked.
func checkIfTagged(*command.Queue) {}
