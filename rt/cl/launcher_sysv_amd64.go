//go:build !cgo && !windows && !noasm

package cl

import "unsafe"

// launchAddress is that of a function in assembly, with C's calling
// convention, that does what launcher_cgo.go's does.
var launchAddress uintptr

// cgocall is what purego calls too, after preparing for any number of
// arguments. The Go runtime promises to keep its name and signature.
//
//go:linkname cgocall runtime.cgocall
func cgocall(function uintptr, argument unsafe.Pointer) int32

// call makes the recorded calls from assembly, in one crossing into C.
func (l *Launcher) call() int32 { return cgocall(launchAddress, unsafe.Pointer(&l.record)) }
