package doctest

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
)

func TestCode(t *testing.T) {
	slow.Test(t)
	// TestTutorial builds and runs the tutorial's files, which refer to each other.
	pages := slices.DeleteFunc(readPages(apptest.Checkout(t)), func(p page) bool { return p.name == tutorial })
	require.NotEmpty(t, pages)
	for _, fault := range compile(t, pages) {
		t.Error(fault)
	}
}

func TestFaultsAreFound(t *testing.T) {
	slow.Test(t)
	source := apptest.Empty(t)
	source.Unpack("testdata/faults.txtar")
	var got []string
	for _, fault := range compile(t, readPages(source)) {
		got = append(got, fault.Error())
	}
	want := strings.Split(strings.TrimSpace(source.Read("want")), "\n")
	require.Len(t, got, len(want), strings.Join(got, "\n"))
	for i := range want {
		assert.Regexp(t, want[i], got[i])
	}
}

type parsedBlock struct {
	file     *ast.File
	fragment bool
}

// compile returns the faults in the pages' code.
func compile(t *testing.T, pages []page) (faults []error) {
	t.Helper()
	app := apptest.New(t)
	app.Unpack("testdata/prelude.txtar")
	app.Go("generate", "./prelude")

	fset := token.NewFileSet()
	patterns := []string{"./...", apptest.ModulePath + "/rt/...", apptest.ModulePath + "/vet"}
	parsed := make([][]parsedBlock, len(pages))
	for i, p := range pages {
		if err := generate(app, fmt.Sprint("page", i), p); err != nil {
			faults = append(faults, err)
		}
		for _, b := range p.blocks {
			if b.language != "go" {
				continue
			}
			file, fragment, err := parseBlock(fset, p.name, b)
			if err != nil {
				faults = append(faults, err)
				continue
			}
			parsed[i] = append(parsed[i], parsedBlock{file, fragment})
			for _, spec := range file.Imports {
				patterns = append(patterns, strings.Trim(spec.Path.Value, "\"`"))
			}
		}
	}

	lib, shared := load(t, app, fset, patterns)
	for i := range pages {
		c := &pageChecker{fset, lib, lib[fmt.Sprint("example.com/app/page", i)], maps.Clone(shared)}
		c.visible.add(c.bindings.Scope())
		for _, b := range parsed[i] {
			faults = append(faults, c.check(b.file, b.fragment)...)
		}
	}
	return faults
}

// load returns the packages, and the names that every fragment may use.
func load(t *testing.T, app apptest.Dir, fset *token.FileSet, patterns []string) (library, names) {
	t.Helper()
	mode := packages.NeedName | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: app.Path, Env: app.Env(), Fset: fset}, patterns...)
	require.NoError(t, err)
	lib, shared := library{}, names{}
	for _, p := range loaded {
		require.Empty(t, p.Errors)
		lib[p.PkgPath] = p.Types
	}
	prelude := lib["example.com/app/prelude"]
	for _, p := range slices.Concat(prelude.Imports(), slices.Collect(maps.Values(lib))) {
		public := strings.HasPrefix(p.Path(), apptest.ModulePath) && !strings.Contains(p.Path(), "/internal/")
		if public || slices.Contains(prelude.Imports(), p) {
			shared[p.Name()] = types.NewPkgName(token.NoPos, nil, p.Name(), p)
		}
	}
	shared.add(prelude.Scope())
	return lib, shared
}
