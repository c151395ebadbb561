package describe_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
)

func TestUsesPadding(t *testing.T) {
	for definition, want := range map[string]bool{
		"struct { char c; float3 v; }":                                                false,
		"union { uint bits; float real; char bytes[3]; }":                             false,
		"union { float4 v; struct { char c; int i; } s; }":                            false,
		"union { struct { char c; int i; } s; char tag; }":                            false,
		"union { float3 v; float lanes[3]; }":                                         false,
		"union { float3 v; float lanes[4]; }":                                         true,
		"union { struct { char c; int i; } s; char bytes[8]; }":                       true,
		"struct { int n; union { short h; struct { char c; int i; } s; } u[2]; }":     true,
		"union __attribute__((packed)) { long l; struct { char c; short h[4]; } s; }": true,
	} {
		file := filepath.Join(t.TempDir(), "k.cl")
		require.NoError(t, os.WriteFile(file, []byte("typedef "+definition+" T; kernel void k(T value, global T *p) {}"), 0o666))
		program, err := clc.Parse(clc.Config{}, file)
		require.NoError(t, err)
		params := program.Kernels[0].Params
		require.Equal(t, want, describe.Param(params[0], 0).UsesPadding, definition)
		require.False(t, describe.Param(params[1], 1).UsesPadding)
	}
}
