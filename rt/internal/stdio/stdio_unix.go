//go:build !windows

package stdio

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

func findFlush() func() {
	name := "stdout"
	if runtime.GOOS == "darwin" {
		name = "__stdoutp"
	}
	fflush, _ := purego.Dlsym(purego.RTLD_DEFAULT, "fflush")
	address, _ := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if fflush == 0 || address == 0 {
		return func() {}
	}
	stdout := *(**uintptr)(unsafe.Pointer(&address))
	args := []uintptr{*stdout}
	return func() { purego.SyscallN(fflush, args...) }
}
