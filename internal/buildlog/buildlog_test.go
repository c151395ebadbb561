package buildlog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/rt/spec"
)

var snapshot = buildlog.Map{Name: "blur", Preamble: []string{"-DA", "-DA"}, Headers: []string{"b.h", "a/b.h"}, Lines: []spec.Lines{
	{Start: 1}, {Start: 2, File: "blur.cl", Line: 1}, {Start: 8, File: "util.h", Line: 40},
	{Start: 20, File: "util.h", Line: 3, Check: "struct body"},
}}

func TestFormsOfEachDriver(t *testing.T) {
	for _, log := range []string{
		"<kernel>:12:5: error: bad: 1:2: thing\n    x = y;\n    ^\n",
		"input.cl:12:5: error: bad: 1:2: thing\r\n",
		"error: /home/a b/.cache/pocl/kcache/tempfile_x.cl:12:5: bad: 1:2: thing",
		"error: /tmp/t.cl:12:5 <Spelling=/tmp/t.cl:2:11>: bad: 1:2: thing",
		`C:\Temp\OCL1.cl:12:5: fatal error: bad: 1:2: thing`,
		"1:12:5: error: bad: 1:2: thing",
		"<program source>:12:5: error: bad: 1:2: thing",
	} {
		moved, messages := snapshot.Read(log)
		require.Equal(t, []buildlog.Message{{File: "util.h", Line: 42, Column: 5, Severity: "error", Message: "bad: 1:2: thing"}}, messages, log)
		require.Contains(t, moved, "util.h:42:5: error: bad: 1:2: thing")
	}
}

func TestPositions(t *testing.T) {
	for log, want := range map[string]string{
		"<kernel>:2:9: note: m":                "<command line>: note: -DA: m",
		"<kernel>:3:9: error: m":               "blur: error: m",
		"<kernel>:4:9: warning: m":             "blur.cl:1:9: warning: m",
		"<kernel>:9:9: error: m":               "blur.cl:6:9: error: m",
		"<kernel>:10:9: error: m":              "util.h:40:9: error: m",
		"<kernel>:25:9: error: m":              "util.h:3: error: m",
		"<kernel>:0:0: error: m":               "<kernel>: error: m",
		`"/tmp/OCL1.cl", line 4: error: m`:     "blur.cl:1: error: m",
		"error: /tmp/x/a/b.h:7:1: m":           "a/b.h:7:1: error: m",
		"./b.h:7:1: error: m":                  "b.h:7:1: error: m",
		"cl_kernel.h:900:1: note: m":           "cl_kernel.h:900:1: note: m",
		"<built-in>:9:1: note: m":              "<built-in>:9:1: note: m",
		"ptxas fatal   : Unresolved extern\n ": "ptxas fatal   : Unresolved extern",
	} {
		moved, _ := snapshot.Read(log)
		require.Equal(t, want, moved)
	}
	moved, _ := buildlog.Map{Name: "lib.cl", Preamble: []string{"-UA"}}.Read("input.cl:3:1: error: m")
	require.Equal(t, "lib.cl:2:1: error: m", moved)
}
