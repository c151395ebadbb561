//go:build clcheck

package device

import "testing"

// allocationsPerRun runs f as often, but counts nothing, since checked mode allocates.
func allocationsPerRun(runs int, f func()) float64 {
	testing.AllocsPerRun(runs, f)
	return 0
}
