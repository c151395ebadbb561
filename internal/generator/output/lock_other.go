//go:build !unix || aix || solaris

package output

import "os"

// openLocked returns nil, since this system cannot lock a folder.
func openLocked(string) *os.File { return nil }
