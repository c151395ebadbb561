package frozen_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/rt"
)

var keep = flag.String("keep", "", "leave the executable of the fixtures' tests, which needs no Go, at this absolute `path`")

// A user of an earlier release upgrades, and generates again from unchanged source. Their
// programs must compile, give the same results, and use the same binaries and tuned choices.
func TestUpgrade(t *testing.T) {
	slow.Test(t)
	const goFlags = "GOFLAGS=-buildvcs=false -mod=mod" // The fixtures' tests add testify to go.mod.
	module := apptest.New(t).With(goFlags)
	// Under this path, the fixtures' tests may import internal packages.
	module.Go("mod", "edit", "-module", apptest.ModulePath+"/fixtures")
	require.NoError(t, os.CopyFS(module.Path, os.DirFS("testdata")))

	for _, archive := range find(t, module, "format*/*/bindings.txtar") {
		requireAdviceToGenerate(t, module, archive)
	}
	// No binary or choice may be reported as stale.
	notes := strings.Split(module.Go("generate", "./..."), "\n")
	require.Len(t, notes, len(find(t, module, "format[12]/*/binaries/*")))
	for _, note := range notes {
		require.Contains(t, note, "adds the device's checks")
	}

	t.Run("fixtures", func(t *testing.T) { runFixtures(t, module.For(t)) })
	t.Run("app", func(t *testing.T) { runApp(t, module.For(t)) })
	t.Run("inspect", func(t *testing.T) {
		for _, file := range find(t, module, "format1/shipped/binaries/*") {
			require.Contains(t, module.For(t).Go("tool", "clbindgen", "inspect", file), `"twice"`)
		}
		for _, file := range find(t, module, "format3/checked/binaries/*") {
			require.Contains(t, module.For(t).Go("tool", "clbindgen", "inspect", file), `"general"`)
		}
	})
}

// find returns the files that match a pattern, of which there must be some.
func find(t *testing.T, module apptest.Dir, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(module.Join(pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

// requireAdviceToGenerate unpacks a release's bindings in the archive's folder. Each file must
// then fail to compile, first at a line whose comment says to run go generate.
func requireAdviceToGenerate(t *testing.T, module apptest.Dir, archive string) {
	t.Helper()
	folder := module
	folder.Path = filepath.Dir(archive)
	folder.Unpack(archive)
	out, err := folder.Try("go", "build")
	require.Error(t, err, archive)
	for _, path := range find(t, folder, "*_cl.go") {
		name := filepath.Base(path)
		_, position, failed := strings.Cut(out, name+":")
		require.True(t, failed, "%s compiles:\n%s", name, out)
		var line int
		_, err := fmt.Sscanf(position, "%d:", &line)
		require.NoError(t, err, out)
		lineAbove := strings.Split(folder.Read(name), "\n")[line-2]
		require.Contains(t, lineAbove, "run go generate", out)
	}
}

// runFixtures builds the tests in testdata into one executable, and runs it.
func runFixtures(t *testing.T, module apptest.Dir) {
	executable := module.Join("fixtures.exe")
	if *keep != "" {
		require.True(t, filepath.IsAbs(*keep), "-keep needs an absolute path")
		executable = *keep
	}
	module.Go("test", "-c", "-o", executable)
	module.Path = t.TempDir() // It must need none of the module's files.
	t.Log(module.Run(executable, "-test.v"))
}

// runApp runs a user's whole program, whose text must not change.
func runApp(t *testing.T, module apptest.Dir) {
	q, err := rt.Open()
	require.NoError(t, err)
	defer func() { require.NoError(t, q.Close()) }()
	// The binaries are Oclgrind's, because those do not depend on the processor.
	origin := "built from binary\nbinary for Oclgrind Simulator (Oclgrind, driver Oclgrind 21.10) used: true error: <nil>"
	if q.Device().Info().DriverVersion != "Oclgrind 21.10" {
		// A binary is compared with the source before it is with the device.
		origin = "built from source\nbinary for Oclgrind Simulator (Oclgrind, driver Oclgrind 21.10) used: false error: for another device"
	}
	want := []string{"scale [1.5 3] [6 8]", "push 8", "unpack [7 9]", "total and count 17", origin, origin}
	require.Equal(t, strings.Join(want, "\n"), module.With("CLBINDGEN_CACHE=off").Go("run", "./format1/app"))
}
