//go:build unix

package spirv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFindTools(t *testing.T) {
	for present, want := range map[string]string{
		"clang llvm-spirv":                          "clang llvm-spirv",
		"clang clang-19 clang-15 llvm-spirv-15":     "clang-15 llvm-spirv-15",
		"clang-19 clang-14 llvm-spirv-15":           "clang-14 llvm-spirv-15",
		"clang llvm-spirv-17 llvm-spirv-15":         "clang llvm-spirv-17",
		"clang llvm-spirv clang-18 llvm-spirv-18 x": "clang-18 llvm-spirv-18",
		"clang clang-15":                            "",
		"llvm-spirv":                                "",
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		for name := range strings.FieldsSeq(present) {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o700))
		}
		clang, translator, err := findTools()
		if want == "" {
			require.ErrorContains(t, err, "apt-get install")
			continue
		}
		require.NoError(t, err)
		require.Equal(t, want, clang+" "+translator)
	}
}
