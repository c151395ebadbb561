package cl

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego"

	"github.com/clbindgen/clbindgen/rt/internal/quirk"
)

// The name without a version comes only with a development package.
const libraryName = "libOpenCL.so.1"

func openSystemLibrary() (uintptr, error) {
	// A tool such as a simulator's launcher may have preloaded OpenCL functions of its
	// own. Functions are then looked up as in a C program: its own first, and then the
	// loader's. To go past it would mix two drivers, which share the names of symbols.
	if _, err := purego.Dlsym(purego.RTLD_DEFAULT, "clGetPlatformIDs"); err == nil {
		_, _ = purego.Dlopen(libraryName, purego.RTLD_NOW|purego.RTLD_GLOBAL) // The tool may need no loader.
		return purego.RTLD_DEFAULT, nil
	}
	handle, err := openLibrary(libraryName)
	if err == nil {
		preloadDrivers()
	}
	return handle, err
}

// preloadDrivers loads the libraries that the loader is about to, so that
// signals.DisarmLLVM can reach them before the loader starts them. Failures are
// left for the loader to deal with.
func preloadDrivers() {
	vendors := cmp.Or(os.Getenv("OCL_ICD_VENDORS"), os.Getenv("OPENCL_VENDOR_PATH"), "/etc/OpenCL/vendors")
	files := []string{vendors}
	entries, _ := os.ReadDir(vendors)
	for _, entry := range entries {
		files = append(files, filepath.Join(vendors, entry.Name()))
	}
	for _, file := range files {
		if filepath.Ext(file) != ".icd" {
			continue
		}
		text, _ := os.ReadFile(file)
		name := strings.TrimSpace(string(text))
		if name == "" {
			continue
		}
		if variable := quirk.StartupVariable(name); variable != "" && os.Getenv(variable) == "" {
			_ = os.Setenv(variable, "1")
		}
		_, _ = purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	}
}
