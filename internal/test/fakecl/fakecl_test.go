//go:build linux

package fakecl_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/test/fakecl"
	"github.com/clbindgen/clbindgen/rt/cl"
)

func TestCountsAndFails(t *testing.T) {
	lib := fakecl.Load(t, 0)
	if lib == nil {
		return
	}
	source, err := os.ReadFile("../../../rt/cl/functions.go")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`name: "(\w+)"`).FindAllSubmatch(source, -1) {
		require.Contains(t, lib.Names, string(match[1]), "add it to c/entries.h")
	}

	platforms, err := cl.Platforms()
	require.NoError(t, err)
	devices, err := platforms[0].Devices()
	require.NoError(t, err)
	c, err := platforms[0].CreateContext(devices[:1])
	require.NoError(t, err)
	require.NoError(t, c.Retain())
	require.Equal(t, map[string]int{"clCreateContext": 2}, lib.Live())

	lib.Sweep(t, func(r *fakecl.Run) {
		r.Later(fakecl.CloseFunc(fakecl.Value(c.CreateBuffer(cl.MemReadWrite, 1, nil))(r).Release))
	})
	require.Equal(t, map[string]bool{"clCreateBuffer": true, "clReleaseMemObject": true}, lib.Failed)

	require.NoError(t, c.Release())
	require.NoError(t, c.Release())
	require.Empty(t, lib.Live())
	require.Error(t, c.Release())
	require.Equal(t, map[string]int{"clReleaseContext": -1}, lib.Live())
}
