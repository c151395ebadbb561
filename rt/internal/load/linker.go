package load

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// usualLinker is where Linux distributions install ld. Tests change it.
var usualLinker = "/usr/bin/ld"

// findLinker makes sure that a driver with the quirk RunsSystemLinker will find ld.
// Such a driver asks Clang, which looks in COMPILER_PATH and then in PATH.
func (d *Device) findLinker() error {
	if !d.Quirks.RunsSystemLinker || hasLinker(os.Getenv("COMPILER_PATH")) || hasLinker(os.Getenv("PATH")) {
		return nil
	}
	if folder := filepath.Dir(usualLinker); hasLinker(folder) {
		folders := append(filepath.SplitList(os.Getenv("COMPILER_PATH")), folder)
		return os.Setenv("COMPILER_PATH", strings.Join(folders, string(filepath.ListSeparator)))
	}
	if _, err := os.Stat("/usr/lib"); err != nil {
		return nil // A system such as NixOS builds the linker's path into the driver.
	}
	return fmt.Errorf("%w: the driver links each kernel with ld, which is not on the PATH; install binutils", errors.ErrUnsupported)
}

// hasLinker reports whether one of a list of folders has ld, also under the
// name that conda gives it.
func hasLinker(list string) bool {
	for _, folder := range filepath.SplitList(list) {
		if _, err := os.Stat(filepath.Join(folder, "ld")); err == nil {
			return true
		}
	}
	for _, folder := range filepath.SplitList(list) {
		if names, _ := fs.Glob(os.DirFS(folder), "*-conda-*-ld"); len(names) > 0 {
			return true
		}
	}
	return false
}
