// Package filelock opens a file for one writer at a time. The lock ends when the file is
// closed, or with the process.
package filelock

import "errors"

// ErrInUse is the error of [Open] for a file that another writer has open.
var ErrInUse = errors.New("another process is writing the file")
