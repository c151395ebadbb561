// Package origin records which files a program's bindings were generated from, so that
// tests can tell when those have been edited since.
package origin

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
)

// File is one that the generator has read.
type File struct {
	// Path is relative to the folder of the bindings, with forward slashes.
	Path   string
	Digest string
	// IsDirectives is set for a file of directives, whose comments do not reach the bindings.
	IsDirectives bool
}

// DigestOf returns the Digest that f has with a text.
func (f File) DigestOf(text []byte) string {
	if !f.IsDirectives {
		return Digest(text)
	}
	lines := slices.DeleteFunc(strings.Split(string(plain(text)), "\n"), IsBlankOrComment)
	return Digest([]byte(strings.Join(lines, "\n")))
}

// IsBlankOrComment reports whether a line in a file of directives has none.
func IsBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

// Digest identifies the text of a file, however an editor saved it.
func Digest(text []byte) string {
	sum := sha256.Sum256(bytes.TrimSpace(plain(text)))
	return hex.EncodeToString(sum[:4])
}

// plain returns a text without a byte-order mark, and with lines that end in "\n".
func plain(text []byte) []byte {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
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
