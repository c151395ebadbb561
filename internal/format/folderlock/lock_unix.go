//go:build unix && !aix && !solaris

package folderlock

import (
	"errors"
	"os"
	"syscall"
)

// openLocked opens dir and waits for its lock. It returns nil if either fails.
func openLocked(dir string) *os.File {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	for {
		err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX)
		if err == nil {
			return f
		}
		if !errors.Is(err, syscall.EINTR) {
			_ = f.Close()
			return nil
		}
	}
}
