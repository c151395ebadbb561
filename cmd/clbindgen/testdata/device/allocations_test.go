//go:build !clcheck

package device

import "testing"

const hasRaceDetector = false

// allocationsPerRun is the least of several results of [testing.AllocsPerRun]. That counts for the whole
// process, so one result may include the cleanups of other tests' objects.
func allocationsPerRun(runs int, f func()) float64 {
	least := testing.AllocsPerRun(runs, f)
	for try := 1; try < 20 && least > 0; try++ {
		least = min(least, testing.AllocsPerRun(runs, f))
	}
	return least
}
