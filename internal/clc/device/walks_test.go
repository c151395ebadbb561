package device_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
)

func TestHowAccessesWalkThroughMemory(t *testing.T) {
	const far = bounds.FarStride
	walk := func(x, y int) []bounds.Walk { return []bounds.Walk{{Size: 4, Strides: [3]int{x, y}, Write: true}} }
	for body, want := range map[string][]bounds.Walk{
		"a[y * n + x] = 1;":                             walk(4, far),
		"a[x * n + y] = 1;":                             walk(far, 4),
		"a[(x << 12) + 2 * y] = 1;":                     walk(far, 8),
		"a[n - 3 * x] = 1;":                             walk(12, 0),
		"a[min(y, n) * n + (x + 1) % n] = 1;":           walk(4, far),
		"(a + y * n)[x > n ? x - n : x] = 1;":           walk(4, far),
		"for (int k = 0; k < n; k++) a[x * n + k] = 1;": {{Size: 4, Strides: [3]int{far}, InLoop: true, Write: true}},
		"for (int k = 0; k < n; k++) a[x] += k;":        walk(4, 0),

		"a[x * n + y * m] = 1;": nil, // Either may be the short stride.
		"a[n] = 1;":             nil,
	} {
		program := readProgram(t, "kernel void k(global int *a, int n, int m) { int x = get_global_id(0), y = get_global_id(1); "+body+" }")
		accesses, err := bounds.Decode(program.Facts().Kernel("k").Accesses)
		require.NoError(t, err)
		require.Equal(t, want, accesses.Walks(true), body)
	}
}

func TestWithoutRestrictAnAccessStaysInItsLoop(t *testing.T) {
	program := readProgram(t, "kernel void k(global int *a, int n) { int x = get_global_id(0); for (int k = 0; k < n; k++) a[x] += k; a[2 * x] = 1; }")
	accesses, err := bounds.Decode(program.Facts().Kernel("k").Accesses)
	require.NoError(t, err)
	require.Equal(t, []bounds.Walk{
		{Size: 4, Strides: [3]int{4}, InLoop: true, Write: true},
		{Size: 4, Strides: [3]int{8}, Write: true},
	}, accesses.Walks(false))
}
