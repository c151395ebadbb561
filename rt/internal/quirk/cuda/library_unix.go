//go:build !windows

package cuda

import "github.com/ebitengine/purego"

// openLibrary returns a function that finds the library's symbols.
func openLibrary() (func(name string) (uintptr, error), error) {
	handle, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW|purego.RTLD_LOCAL)
	return func(name string) (uintptr, error) { return purego.Dlsym(handle, name) }, err
}
