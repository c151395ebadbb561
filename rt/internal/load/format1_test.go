package load

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/rewrite"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestMisalignedIsReadFromTheChecks(t *testing.T) {
	const types = `
struct __attribute__((packed)) odd { int i; char c; };
struct __attribute__((packed)) wire { char c; int i; };
`
	for definition, want := range map[string]bool{
		"struct { char c; float3 v; short a[2][3]; }":                      false,
		"struct { struct odd o; int i; }":                                  false,
		"struct { struct odd o[2]; }":                                      true,
		"struct { char c; struct odd o; }":                                 true,
		"union { int i; struct wire w; }":                                  true,
		"struct __attribute__((packed)) { char c; short a[2][3]; }":        true,
		"struct { struct __attribute__((packed)) { char c; long l; } s; }": true,
	} {
		source := types + "typedef " + definition + " T; kernel void k(global T *p, int n, T value) {}"
		model, err := clc.ParseFS(fstest.MapFS{"k.cl": {Data: []byte(source)}}, clc.Config{}, "k.cl")
		require.NoError(t, err)
		snapshot, err := rewrite.NewSnapshot(model, model.Kernels, nil)
		require.NoError(t, err)
		params := []spec.Param{{Kind: spec.Global}, {Size: 4}, {Size: model.Kernels[0].Params[2].Type.Size}}
		marked := markMisaligned(&spec.Program{Source: snapshot.Source, Kernels: []spec.Kernel{{Name: "k", Params: params}}})[0].Params
		require.Equal(t, []bool{false, false, want}, []bool{marked[0].Misaligned, marked[1].Misaligned, marked[2].Misaligned}, definition)
		require.False(t, params[2].Misaligned, "the bindings' own data must not change")
	}
}
