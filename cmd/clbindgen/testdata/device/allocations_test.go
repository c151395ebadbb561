//go:build !clcheck

package device

import "testing"

const hasRaceDetector = false

var allocationsPerRun = testing.AllocsPerRun
