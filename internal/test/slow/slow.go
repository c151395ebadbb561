// Package slow marks the tests that go test -short leaves out.
package slow

import "testing"

// Test skips a test under -short. It is for one that takes seconds: because it builds an
// application, tries every combination of something, or runs long enough to show a leak.
func Test(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}
