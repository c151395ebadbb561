// Package apptest makes throwaway modules that use this checkout as an
// application would. They get their dependencies from Go's module cache, and
// never from the network.
package apptest

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

// ModulePath is the path of this module.
const ModulePath = "github.com/clbindgen/clbindgen"

// A Dir is a folder to run commands in.
type Dir struct {
	Path string
	t    *testing.T
	env  []string
}

// Checkout returns the root of this module.
func Checkout(t *testing.T) Dir {
	t.Helper()
	// A git hook that runs the tests must not lend them its repository.
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	d := Dir{Path: ".", t: t, env: append(inherited, "GOWORK=off", "GOFLAGS=-buildvcs=false")}
	d.Path = filepath.Dir(d.Go("env", "GOMOD"))
	d.Files() // go test caches a result until a file that the test itself touched changes
	return d
}

// Empty returns a new, empty folder.
func Empty(t *testing.T) Dir {
	t.Helper()
	d := Checkout(t)
	d.Go("mod", "download") // go test has fetched only what its packages import
	proxy := filepath.ToSlash(filepath.Join(d.Go("env", "GOMODCACHE"), "cache", "download"))
	d.Path = t.TempDir()
	return d.With("GOPROXY=file:///"+strings.TrimPrefix(proxy, "/"), "GOSUMDB=off", "GOPRIVATE=none", "GONOPROXY=none",
		"GOTOOLCHAIN=local", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+os.DevNull)
}

// New returns the module example.com/app, with both commands as tools. It takes
// the steps that docs/install.md gives for a checkout.
func New(t *testing.T) Dir {
	t.Helper()
	d := Empty(t)
	d.Go("mod", "init", "example.com/app")
	d.Go("mod", "edit", "-replace", ModulePath+"="+Checkout(t).Path)
	d.Go("get", "-tool", ModulePath+"/cmd/clbindgen", ModulePath+"/cmd/clbindgen-vet")
	return d
}

// Repository returns a git repository whose one commit, on the branch main,
// holds the checkout's files as they are now.
func Repository(t *testing.T) Dir {
	t.Helper()
	checkout, d := Checkout(t), Empty(t)
	for _, name := range checkout.Files() {
		d.Write(name, checkout.Read(name))
	}
	d.Run("git", "init", "--initial-branch=main")
	d.Run("git", "add", ".")
	d.Run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Snapshot")
	return d
}

// With returns d with more environment variables, each NAME=VALUE.
func (d Dir) With(env ...string) Dir {
	d.env = slices.Concat(d.env, env)
	return d
}

// Env returns the environment of d's commands.
func (d Dir) Env() []string { return slices.Clone(d.env) }

// For returns d for use in a subtest.
func (d Dir) For(t *testing.T) Dir {
	d.t = t
	return d
}

// Join returns the path of a file in d, whose name has forward slashes.
func (d Dir) Join(name string) string { return filepath.Join(d.Path, filepath.FromSlash(name)) }

// Files lists the files in d, but for hidden ones and the Makefile's output.
func (d Dir) Files() []string {
	d.t.Helper()
	var names []string
	require.NoError(d.t, fs.WalkDir(os.DirFS(d.Path), ".", func(name string, e fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return err
		case e.IsDir() && (hidden || name == "build" || name == "dist"):
			return fs.SkipDir
		case e.Type().IsRegular() && !hidden:
			names = append(names, name)
		}
		return nil
	}))
	return names
}

// Read returns the text of a file.
func (d Dir) Read(name string) string {
	d.t.Helper()
	text, err := os.ReadFile(d.Join(name))
	require.NoError(d.t, err)
	return string(text)
}

// Write writes a file, and makes its folder.
func (d Dir) Write(name, text string) {
	d.t.Helper()
	require.NoError(d.t, os.MkdirAll(filepath.Dir(d.Join(name)), 0o777))
	require.NoError(d.t, os.WriteFile(d.Join(name), []byte(text), 0o666))
}

// Unpack writes the files of a txtar archive.
func (d Dir) Unpack(archive string) {
	d.t.Helper()
	a, err := txtar.ParseFile(archive)
	require.NoError(d.t, err)
	for _, f := range a.Files {
		d.Write(f.Name, string(f.Data))
	}
}

// Try runs a command, and returns all that it printed.
func (d Dir) Try(command string, args ...string) (string, error) {
	cmd := exec.CommandContext(d.t.Context(), command, args...)
	cmd.Dir = d.Path
	cmd.Env = d.env
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Run is Try for a command that must succeed.
func (d Dir) Run(command string, args ...string) string {
	d.t.Helper()
	out, err := d.Try(command, args...)
	require.NoError(d.t, err, "%s %s\n%s", command, strings.Join(args, " "), out)
	return out
}

// Go runs the go command, which must succeed.
func (d Dir) Go(args ...string) string {
	d.t.Helper()
	return d.Run("go", args...)
}
