package rttest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/rt/internal/quirk"
)

// packageDir is that of the package under test. A test may change to another later.
var packageDir, _ = os.Getwd()

// dependOnDriver reads what decides which driver runs the tests. go test reuses a result
// until a variable or file changes that the tests have read through package os, and it sees
// nothing that the loader and the drivers read in C. The driver must have been loaded.
var dependOnDriver = sync.OnceFunc(func() {
	for _, name := range append(quirk.DriverVariables(), "CLBINDGEN_DEVICE", "CLBINDGEN_LIBRARY") {
		os.Getenv(name)
	}
	vendors := []string{"/etc/OpenCL/vendors", os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH")}
	for _, name := range slices.Concat(vendors, loadedLibraries()) {
		dependOnFile(name)
	}
})

// dependOnFile is for a file or a folder, which need not exist.
func dependOnFile(name string) {
	if name == "" {
		return
	}
	// go test ignores a path that does not start with the module's, so this one leads from
	// the package's folder up to the root.
	if realDir, err := filepath.EvalSymlinks(packageDir); err == nil && filepath.IsAbs(name) {
		name = packageDir + strings.Repeat("/..", strings.Count(realDir, "/")) + name
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		_, _ = os.Stat(name + "/" + entry.Name()) // It may be a link.
	}
}

// loadedLibraries returns the shared libraries that the process has now, if the system
// tells. An upgrade of a driver changes one of them.
func loadedLibraries() []string {
	maps, _ := os.ReadFile("/proc/self/maps")
	var names []string
	for _, match := range regexp.MustCompile(`(?m) (/.*/lib[^/]*\.so[.\d]*)$`).FindAllSubmatch(maps, -1) {
		names = append(names, string(match[1]))
	}
	return slices.Compact(names)
}
