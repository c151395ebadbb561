package rewrite_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/source"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// failedChecks returns the checks that fail when a device builds a snapshot with options.
func failedChecks(t *testing.T, s *rewrite.Snapshot, options ...string) (failed []string) {
	t.Helper()
	q, err := rt.Open()
	require.NoError(t, err)
	data := spec.Program{Name: "k", Source: s.Source, Options: options}
	for _, run := range s.Lines {
		data.Lines = append(data.Lines, spec.Lines(run))
	}
	program := source.Embed(data)
	defer func() {
		assert.NoError(t, program.Close())
		assert.NoError(t, q.Close())
	}()
	if err = program.Build(t.Context(), q); err == nil {
		return nil
	}
	var refused *rt.BuildError
	require.ErrorAs(t, err, &refused)
	for _, d := range refused.Diagnostics {
		if d.Severity == "error" && (failed == nil || failed[len(failed)-1] != d.Check) {
			require.NotEmpty(t, d.Check, refused.Log)
			failed = append(failed, d.Check)
		}
	}
	require.NotEmpty(t, failed, refused.Log)
	return failed
}

func TestLayoutsOnDevice(t *testing.T) {
	files, err := filepath.Glob("../testdata/layout/*.cl")
	require.NoError(t, err)
	for _, file := range files {
		p, err := clc.Parse(clc.Config{}, file)
		require.NoError(t, err)
		for s := clctest.SnapshotOf(t, p); s != nil; s = s.Adapted {
			assert.Empty(t, failedChecks(t, s), file)
		}
	}
}

func TestChecksOnDevice(t *testing.T) {
	source, err := os.ReadFile("testdata/vendor.cl")
	require.NoError(t, err)
	s := clctest.SnapshotOf(t, clctest.MustParse(t, string(source)), "TILE", "GAIN", "PRECISE", "LABEL", "LOWEST", "ONLY_WIDE")
	assert.Empty(t, failedChecks(t, s))
	assert.Empty(t, failedChecks(t, s, "-DNARROW", "-Ucl_khr_fp64", "-DOTHER_BRANCH"), "kernels that are left out")
	// Each option breaks other checks, so one build tries them all.
	var options, want []string
	for option, checks := range map[string][]string{
		"-DMASS=int":       {"struct body"},
		"-DSWAPPED":        {"struct swapped"},
		"-DROWS=3":         {"struct grid"},
		"-DINNER=float":    {"struct holder"},
		"-DWIDE_PART=uint": {"struct part"},
		"-DEXACT=3":        {"enum mode"},
		"-DCOUNT=uint":     {"signature of kernel counted", "signature of kernel either"},
		"-DSPACE=constant": {"signature of kernel move"},
		"-DOTHER_TYPE":     {"signature of kernel made_either"},
		"-Dshort=ushort":   {"signature of kernel shift"},
		"-DTILE=32":        {"constant TILE"},
		"-DGAIN=0.2f":      {"constant GAIN"},
	} {
		options, want = append(options, option), append(want, checks...)
	}
	slices.Sort(options)
	assert.ElementsMatch(t, want, failedChecks(t, s, options...))
	assert.Equal(t, []string{"signature of kernel either"}, failedChecks(t, s, "-DOTHER_BRANCH", "-DOTHER_COUNT=long"))
}
