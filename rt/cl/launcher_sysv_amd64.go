//go:build !cgo && !windows

package cl

import (
	"unsafe"

	"github.com/ebitengine/purego"
)

// launchAddress is that of a function in assembly, with C's calling
// convention, that does what launcher_cgo.go's does.
var launchAddress uintptr

func (l *Launcher) call() int32 {
	l.words[0] = uintptr(unsafe.Pointer(&l.record))
	code, _, _ := purego.SyscallN(launchAddress, l.words[:1]...)
	return int32(code)
}
