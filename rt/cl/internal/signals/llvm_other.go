//go:build !linux

package signals

// DisarmLLVM does nothing on this system.
func DisarmLLVM() {}
