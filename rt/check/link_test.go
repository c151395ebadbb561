package check_test

import (
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyProgramsThatAskLinkTheRaceDetector(t *testing.T) {
	optional := regexp.MustCompile(`(?m)/clbindgen/(internal/clc|rt/internal/hazard)$`)
	for tags, want := range map[string]int{"": 0, "clcheck": 1} {
		out, err := exec.Command("go", "list", "-tags="+tags, "-deps", "github.com/clbindgen/clbindgen/rt").Output()
		require.NoError(t, err)
		require.Len(t, optional.FindAll(out, -1), want, "tags %q", tags)
	}
}
