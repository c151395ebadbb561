package safety_test

import (
	"strings"
	"testing"
)

// Such a kernel gets an attribute that keeps it from being vectorized, whatever its header is.
func TestManyChecksOfPrivateMemory(t *testing.T) {
	body := "{ int t[8] = {0}, i = 0; i += a[0];" + strings.Repeat("t[i] += 1;", 70) + "a[1] = t[1] / 10; }"
	cases := map[string]strayCase{}
	for _, header := range []string{
		"kernel void k(global int *a)",
		"kernel void k(global int *a); kernel void k(global int *a)",
		"__extension__ kernel void k(global int *a)",
		"kernel __attribute__((vec_type_hint(int))) void k(global int *a)",
	} {
		cases[header] = strayCase{header + body, "write t[9]"}
	}
	testStrays(t, openStrict(t), cases)
}
