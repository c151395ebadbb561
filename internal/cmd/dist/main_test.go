package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
)

func TestRelease(t *testing.T) {
	slow.Test(t)
	source, first, second := apptest.Repository(t), apptest.Empty(t), apptest.Empty(t)
	source.Run("git", "tag", "v1.2.3")
	host := []string{runtime.GOOS + "/" + runtime.GOARCH}
	t.Chdir(source.Path)
	require.NoError(t, release(io.Discard, first.Path, host))

	folder := "clbindgen_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	name := folder + ".tar.gz"
	if runtime.GOOS == "windows" {
		name = folder + ".zip"
	}
	require.Equal(t, []string{"SHA256SUMS", name}, first.Files())
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(first.Read(name))), name), first.Read("SHA256SUMS"))

	first.Run("tar", "-xf", name)
	for _, text := range []string{"LICENSE", "README.md", "CHANGELOG.md", "docs/install.md"} {
		assert.Equal(t, source.Read(text), first.Read(folder+"/"+text))
	}
	assert.Contains(t, first.Read(folder+"/licenses/github.com/ebitengine/purego/LICENSE"), "Apache License")
	assert.Contains(t, first.Run(first.Join(folder+"/clbindgen"), "version"), "clbindgen v1.2.3 ")
	assert.Contains(t, first.Run(first.Join(folder+"/clbindgen-vet"), "-V=full"), "clbindgen-vet")

	// Neither the folder, the files' times nor the builder's settings may show.
	clone := apptest.Empty(t)
	clone.Run("git", "clone", source.Path, ".")
	t.Chdir(clone.Path)
	t.Setenv("GOFLAGS", "-tags=other -buildvcs=false")
	t.Setenv("GOAMD64", "v2")
	require.NoError(t, release(io.Discard, second.Path, host))
	assert.Equal(t, first.Read("SHA256SUMS"), second.Read("SHA256SUMS"))
}

func TestZip(t *testing.T) {
	dir := apptest.Empty(t)
	dir.Write("built", "MZ")
	data, err := packZip("top", []file{{"clbindgen.exe", dir.Join("built"), 0o755}})
	require.NoError(t, err)
	r, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	content, err := fs.ReadFile(r, "top/clbindgen.exe")
	require.NoError(t, err)
	assert.Equal(t, "MZ", string(content))
	assert.True(t, modified.Equal(r.File[0].Modified))
}

func TestFailureWritesNothing(t *testing.T) {
	dir := apptest.Empty(t)
	t.Chdir(dir.Path)
	require.ErrorContains(t, release(io.Discard, "out", []string{"linux"}), `unknown target "linux"; choose from linux/amd64`)
	require.ErrorContains(t, release(io.Discard, "out", allTargets), "linux/amd64: go build")
	assert.NoDirExists(t, "out")
}
