package cuda

import (
	"fmt"
	"syscall"
	"unsafe"
)

// openLibrary returns a function that finds the library's symbols. The OpenCL driver has
// loaded it already, so no folder is searched.
func openLibrary() (func(name string) (uintptr, error), error) {
	name, err := syscall.UTF16PtrFromString("nvcuda.dll")
	if err != nil {
		return nil, err
	}
	handle, _, err := syscall.NewLazyDLL("kernel32.dll").NewProc("GetModuleHandleW").Call(uintptr(unsafe.Pointer(name)))
	if handle == 0 {
		return nil, fmt.Errorf("nvcuda.dll: %w", err)
	}
	return func(name string) (uintptr, error) { return syscall.GetProcAddress(syscall.Handle(handle), name) }, nil
}
