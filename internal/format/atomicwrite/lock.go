package atomicwrite

import "github.com/clbindgen/clbindgen/internal/format/folderlock"

// Lock makes runs on one folder take turns, as under make -j.
type Lock struct {
	dir    string
	isHeld bool
	// Unlock lets the next run go on.
	Unlock func()
}

// LockFolder waits until no other process has locked dir.
func LockFolder(dir string) *Lock {
	unlock, isHeld := folderlock.Lock(dir)
	return &Lock{dir, isHeld, unlock}
}
