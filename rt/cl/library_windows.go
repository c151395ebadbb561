package cl

import (
	"syscall"
	"unsafe"
)

const libraryName = "OpenCL.dll"

// openSystemLibrary looks only in the system folder. The usual search would take a
// file of that name from the program's folder, or even from the working directory.
func openSystemLibrary() (uintptr, error) {
	const searchSystem32 = 0x800 // LOAD_LIBRARY_SEARCH_SYSTEM32
	name, err := syscall.UTF16PtrFromString(libraryName)
	if err != nil {
		return 0, err
	}
	load := syscall.NewLazyDLL("kernel32.dll").NewProc("LoadLibraryExW")
	handle, _, err := load.Call(uintptr(unsafe.Pointer(name)), 0, searchSystem32)
	if handle == 0 {
		return 0, err
	}
	return handle, nil
}

func openLibrary(name string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(name)
	return uintptr(handle), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}
