package stdio

import (
	"syscall"
	"unsafe"
)

// findFlush flushes the streams of the universal C runtime, if a driver has loaded
// it. A driver that has a C runtime of its own is out of reach.
func findFlush() func() {
	name, _ := syscall.UTF16PtrFromString("ucrtbase.dll")
	module, _, _ := syscall.NewLazyDLL("kernel32.dll").NewProc("GetModuleHandleW").Call(uintptr(unsafe.Pointer(name)))
	if module == 0 {
		return func() {}
	}
	fflush, err := syscall.GetProcAddress(syscall.Handle(module), "fflush")
	if err != nil {
		return func() {}
	}
	return func() { _, _, _ = syscall.SyscallN(fflush, 0) }
}
