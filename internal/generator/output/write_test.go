package output

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/generator/emit"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	files := map[string]string{}
	for _, e := range entries {
		text, _ := os.ReadFile(filepath.Join(dir, e.Name())) // a folder counts as empty
		files[e.Name()] = string(text)
	}
	return files
}

func TestWritingIsAllOrNothing(t *testing.T) {
	dir := t.TempDir()
	before := map[string]string{"changed.go": "old\r\n", "gone.go": "old\n", "same.go": "same\n"}
	for name, text := range before {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	changes, err := Compare(dir, []emit.File{
		{Name: "added.go", Content: []byte("new\n")},
		{Name: "changed.go", Content: []byte("new\n")},
		{Name: "gone.go"},
		{Name: "same.go", Content: []byte("same\n")},
	})
	require.NoError(t, err)
	require.Len(t, changes, 3, "a file that is up to date is not rewritten")

	require.NoError(t, os.MkdirAll(filepath.Join(dir, "folder.go", "full"), 0o777))
	before["folder.go"] = ""
	for _, refused := range []string{"same.go/cannot_be_staged.go", "folder.go"} {
		require.Error(t, Apply(append(changes, Change{Path: filepath.Join(dir, refused), After: []byte("new\n")})))
		require.Equal(t, before, contents(t, dir))
	}

	require.NoError(t, Apply(changes))
	require.Equal(t, map[string]string{"added.go": "new\n", "changed.go": "new\n", "same.go": "same\n", "folder.go": ""}, contents(t, dir))
}
