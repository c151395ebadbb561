// Package origin records which files a program's bindings were generated from, so that
// tests can tell when those have been edited since.
package origin

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
)

// File is one that the generator has read.
type File struct {
	// Path is relative to the folder of the bindings, with forward slashes.
	Path   string
	Digest string
}

// Digest identifies the text of a file, however an editor saved it.
func Digest(text []byte) string {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	sum := sha256.Sum256(bytes.TrimSpace(bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))))
	return hex.EncodeToString(sum[:4])
}

// Bindings is one generated file of this executable.
type Bindings struct {
	// GoFile is its path as the compiler recorded it. Under -trimpath that starts with the
	// path of its package, and not with a folder.
	GoFile string
	From   []File
}

var recorded struct {
	sync.Mutex
	all []Bindings
}

// Record adds to what [All] returns.
func Record(b Bindings) {
	recorded.Lock()
	defer recorded.Unlock()
	recorded.all = append(recorded.all, b)
}

// All returns the bindings of the packages that have been initialized.
func All() []Bindings {
	recorded.Lock()
	defer recorded.Unlock()
	return slices.Clone(recorded.all)
}
