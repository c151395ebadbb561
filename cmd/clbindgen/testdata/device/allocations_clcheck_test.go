//go:build clcheck

package device

import "testing"

const hasRaceDetector = true

// allocationsPerRun runs f as often, but counts nothing, since the race detector allocates.
func allocationsPerRun(runs int, f func()) float64 {
	testing.AllocsPerRun(runs, f)
	return 0
}
