//go:build !cgo && (!amd64 || windows || noasm)

package cl

// call makes the recorded calls from Go, with one crossing into C for each.
func (l *Launcher) call() int32 { return l.callEach() }
