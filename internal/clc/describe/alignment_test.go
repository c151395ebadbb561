package describe_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
)

func TestMisaligned(t *testing.T) {
	for definition, want := range map[string]bool{
		"struct { char c; float3 v; }":                                            false,
		"struct __attribute__((packed)) { int i; short h; char c; }":              false,
		"struct __attribute__((packed)) { char c; int i; }":                       true,
		"struct __attribute__((packed)) { long l; long4 v; }":                     true,
		"struct { struct __attribute__((packed)) { int i; char c; } a[2]; }":      true,
		"struct { struct __attribute__((packed)) { int i; char c; } s; int i; }":  false,
		"struct { char c; struct __attribute__((packed)) { int i; char c; } s; }": true,
		"union { int i; struct __attribute__((packed)) { char c; int i; } s; }":   true,
		"struct __attribute__((packed)) { char c; short a[2][3]; }":               true,
	} {
		source := "typedef " + definition + " T; kernel void k(T value, global T *p) {}"
		program, err := clc.ParseFS(fstest.MapFS{"k.cl": {Data: []byte(source)}}, clc.Config{}, "k.cl")
		require.NoError(t, err)
		params := program.Kernels[0].Params
		require.Equal(t, want, describe.Param(params[0], 0).Misaligned, definition)
		require.False(t, describe.Param(params[1], 1).Misaligned)
	}
}
