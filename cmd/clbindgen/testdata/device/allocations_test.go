//go:build !clcheck

package device

import "testing"

var allocationsPerRun = testing.AllocsPerRun
