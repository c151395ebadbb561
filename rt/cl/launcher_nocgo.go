//go:build !cgo

package cl

func (l *Launcher) call() int32 { return l.callEach() }
