package gen

import (
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/clbindgen/clbindgen/gen/internal/inspect"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

// Inspect writes JSON that describes the one program of cfg: its kernels, their
// layouts, and what is proved about them. It includes kernels that cannot be bound.
// If cfg.Files are prebuilt binaries, it writes an object for the header of each.
func Inspect(w io.Writer, cfg Config) error {
	if slices.ContainsFunc(cfg.Files, func(name string) bool { return filepath.Ext(name) == binfile.Extension }) {
		names, err := expand(cfg.Files)
		for _, name := range names {
			err = errors.Join(err, inspect.WriteBinary(w, name))
		}
		return err
	}
	programs, err := cfg.parse()
	if err != nil {
		return err
	}
	if len(programs) != 1 {
		return configErrorf("inspect describes one program: give one file, or join them with -program, and at most one -variant")
	}
	return inspect.Write(w, programs[0].Model)
}
