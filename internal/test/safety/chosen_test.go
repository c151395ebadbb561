package safety_test

import "testing"

func TestReadsThatAChoiceDiscards(t *testing.T) { testAccesses(t, "chosen.cl") }
