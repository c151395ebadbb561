package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestManualShowsTheStoredTrace(t *testing.T) {
	trace, err := os.ReadFile("../../format/tracefile/testdata/v1.json")
	require.NoError(t, err)
	want, err := os.ReadFile("../../../docs/timeline.svg")
	require.NoError(t, err)
	got, err := draw(strings.NewReader(string(trace)))
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}
