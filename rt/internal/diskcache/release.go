package diskcache

import (
	"crypto/rand"
	"io"
	"os"
	"runtime/debug"
	"sync"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
)

const modulePath = "github.com/clbindgen/clbindgen"

// Release returns a text that differs between any two versions of this module's code. It is
// the checksum of a published version. A copy that someone may be editing has none, and is told
// by the executable that it is in.
var Release = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Replace == nil && module.Sum != "" {
				return module.Sum
			}
		}
	}
	if start, err := executableStart(); err == nil {
		return binfile.Digest(string(start))
	}
	return rand.Text() // No other process shares its entries.
})

// executableStart returns the part of this executable where the linker puts a hash of it.
func executableStart() ([]byte, error) {
	const size = 32 << 10 // as far as the go command looks for a build ID
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // It was only read.
	return io.ReadAll(io.LimitReader(f, size))
}
