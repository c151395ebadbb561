package output

import "github.com/clbindgen/clbindgen/internal/format/folderlock"

// Lock makes runs on one folder take turns, as under make -j. Each rewrites the
// file of shared types, and would drop what another had just added.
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
