package rttest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/clbindgen/clbindgen/internal/origin"
)

// requireFreshBindings ends the test if it would run kernels that have since been edited.
func requireFreshBindings(t testing.TB) {
	t.Helper()
	if stale := staleBindings(); len(stale) > 0 {
		t.Fatalf("rttest: %s", strings.Join(stale, "\n"))
	}
}

// staleBindings has a message for each file that has changed since bindings were generated from
// it. Reading them also keeps go test from reusing a result after the next edit.
var staleBindings = sync.OnceValue(func() (messages []string) {
	for _, b := range origin.All() {
		folder, ok := editableFolder(path.Dir(b.GoFile))
		if !ok {
			continue
		}
		for _, from := range b.From {
			name := filepath.Join(folder, from.Path)
			dependOnFile(name)
			// A file that is missing shows nothing: an executable may be run far from its source.
			if text, err := os.ReadFile(name); err == nil && from.DigestOf(text) != from.Digest {
				messages = append(messages, fmt.Sprintf("%s is stale, as %s has changed; run go generate in %s", path.Base(b.GoFile), from.Path, folder))
			}
		}
	}
	return messages
})

// moduleVersion matches a folder in Go's module cache.
var moduleVersion = regexp.MustCompile(`@v\d+\.\d+\.\d+`)

// editableFolder returns where a package's files are, given the folder that the compiler recorded.
// It is false for a dependency's, whose bindings the user cannot generate.
func editableFolder(recorded string) (folder string, ok bool) {
	root := moduleRoot()
	if filepath.IsAbs(recorded) {
		isDownloaded := moduleVersion.MatchString(recorded)
		return recorded, !isDownloaded && !strings.HasPrefix(recorded, filepath.ToSlash(root)+"/vendor/")
	}
	// Under -trimpath, only the main module can be found.
	info, ok := debug.ReadBuildInfo()
	if !ok || root == "" {
		return "", false
	}
	within, ok := strings.CutPrefix(recorded+"/", info.Main.Path+"/")
	return filepath.Join(root, within), ok
}

// moduleRoot returns the folder of the go.mod above the package under test, or "".
func moduleRoot() string {
	for folder := packageDir; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}
