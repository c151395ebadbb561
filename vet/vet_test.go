package vet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/clbindgen/clbindgen/internal/test/apptest"
	"github.com/clbindgen/clbindgen/internal/test/slow"
	"github.com/clbindgen/clbindgen/vet"
)

func TestGeneratedBindings(t *testing.T) {
	slow.Test(t)
	app := apptest.New(t)
	app.Unpack("testdata/app.txtar")
	app.Go("generate", "./kernels", "./grid", "./spin")

	t.Run("reports", func(t *testing.T) {
		analysistest.Run(t, app.Path, vet.Analyzer, "./found")
	})
	t.Run("suggestions", func(t *testing.T) {
		analysistest.RunWithSuggestedFixes(t, app.Path, vet.Analyzer, "./fixed")
	})
	t.Run("go vet", func(t *testing.T) {
		app := app.For(t)
		tool := "-vettool=" + app.Go("tool", "-n", "clbindgen-vet")
		out, err := app.Try("go", "vet", tool, "./kernels", "./grid", "./fixed", "./found")
		require.Error(t, err)
		assert.Contains(t, out, "same.go:6:2: the error from Blur is dropped")
		assert.Contains(t, out, "same.go:7:24: arguments look swapped: Blur gets h for width and w for height; if that is meant, write /* width */ before h")
		assert.Contains(t, out, "caller.go:5:51: the size has too few dimensions: Ramp is 2-D")
		assert.Contains(t, out, "dimensions.go:10:16: the size has too few dimensions: Ramp is 2-D")
		assert.Contains(t, out, "fixed.go:11:2: the result of Launch.RoundUp is unused")
		assert.Contains(t, out, "fixed.go:12:18: arguments look swapped: Blur gets dst for src")

		assert.Contains(t, out, "omitted.go:11:6: BlurArgs leaves out Height; write out a zero that is meant")

		app.Write("kernels/same.go", "package kernels\n")
		assert.Empty(t, app.Go("vet", tool, "./kernels"))
	})
	t.Run("on its own, with -fix", func(t *testing.T) {
		app := app.For(t)
		app.Go("tool", "clbindgen-vet", "-fix", "./fixed")
		assert.Equal(t, app.Read("fixed/fixed.go.golden"), app.Read("fixed/fixed.go"))

		out, err := app.Try("go", "tool", "clbindgen-vet", "./fixed")
		require.Error(t, err)
		assert.Equal(t, 9, strings.Count(out, "fixed.go:"), "those with no suggestion are left:\n%s", out)
	})
}
