//go:build !linux

package stacks

// WidenNewThreads does nothing on this system.
func WidenNewThreads() (restore func()) { return func() {} }

// RunOnWide calls f on the caller's own stack on this system.
func RunOnWide(f func()) { f() }
