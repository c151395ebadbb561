package clctest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

// GuardWords writes out the abbreviations that the cases about guards use.
var GuardWords = strings.NewReplacer(
	"KERNEL", "kernel void k(global float *a, int n, int m, ulong big)",
	" ID", " int i = get_global_id(0);",
	" LOOP", " for (int i = get_global_id(0); i < n; i += get_global_size(0))",
)

// GuardCases returns the programs in an archive of analysis/testdata/guard, by name.
func GuardCases(t testing.TB, path string) map[string]string {
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	cases := map[string]string{}
	for _, f := range archive.Files {
		cases[f.Name] = GuardWords.Replace(string(f.Data)) + "-- sync.h --\nbarrier(0);\n"
	}
	return cases
}
