package output

import "os"

// Lock makes runs on one folder take turns, as under make -j. Each rewrites the
// file of shared types, and would drop what another had just added.
type Lock struct {
	dir string
	// file is the open folder, or nil if it could not be locked.
	file *os.File
}

// LockFolder waits until no other process has locked dir. The lock leaves no
// file, and ends with the process. A folder that cannot be locked is used as it is.
func LockFolder(dir string) *Lock { return &Lock{dir: dir, file: openLocked(dir)} }

// Unlock lets the next run go on.
func (l *Lock) Unlock() {
	if l.file != nil {
		_ = l.file.Close() // Nothing was written through it.
	}
}
