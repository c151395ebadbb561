//go:build !cgo && (!amd64 || windows)

package cl

func (l *Launcher) call() int32 { return l.callEach() }
