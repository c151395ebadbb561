package check_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyProgramsThatAskLinkCheckedMode(t *testing.T) {
	checkedMode := regexp.MustCompile(`(?m)/clbindgen/(internal/clc|internal/clc/rewrite/instrumented|rt/internal/checked|rt/internal/hazard)$`)
	for tags, want := range map[string]int{"": 0, "clcheck": 4} {
		out, err := exec.Command("go", "list", "-tags="+tags, "-deps", "github.com/clbindgen/clbindgen/rt").Output()
		require.NoError(t, err)
		require.Len(t, checkedMode.FindAll(out, -1), want, "tags %q", tags)
	}
}
