package simulator

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

//go:embed builtins.h
var builtins []byte

// setBuildOptions makes Oclgrind build kernels in the way that suits its detectors. The
// result is the header that each build includes. It stays open, as folder will be removed.
func setBuildOptions(folder string) (header *os.File, err error) {
	const variable = "OCLGRIND_BUILD_OPTIONS"
	// The optimiser would remove reads of uninitialised variables, merge the lines of
	// accesses, and use instructions that the detector does not know. So would inlining.
	options := os.Getenv(variable) + " -cl-opt-disable -disable-llvm-passes"
	options += " -fno-caret-diagnostics" // With carets, each build prints its number of warnings.
	if runtime.GOOS == "linux" {
		name := filepath.Join(folder, "builtins.h")
		if err := os.WriteFile(name, builtins, 0o600); err != nil {
			return nil, err
		}
		if header, err = os.Open(name); err != nil {
			return nil, err
		}
		options += fmt.Sprintf(" -include /proc/%d/fd/%d", os.Getpid(), header.Fd())
	}
	return header, os.Setenv(variable, options)
}
