package clopt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAllowsUnevenGroups(t *testing.T) {
	for options, want := range map[string]bool{
		"":                    false,
		"-cl-std=CL1.2":       false,
		"-DN=2 -cl-std=CL2.0": true,
		"-cl-std=CL3.0":       true,
		"-cl-std=CL3.0 -cl-uniform-work-group-size": false,
	} {
		require.Equal(t, want, AllowsUnevenGroups(strings.Fields(options)), options)
	}
}
