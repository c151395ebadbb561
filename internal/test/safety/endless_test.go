package safety_test

import "testing"

func TestLoopsAreLeftAfterAFault(t *testing.T) { testAccesses(t, "endless.cl") }
