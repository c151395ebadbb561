package frozen_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	v1 "github.com/clbindgen/clbindgen/internal/test/frozen/v1"
	"github.com/clbindgen/clbindgen/rt"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func TestBindingsV1(t *testing.T) {
	q := must(rt.Open())(t)
	x := must(rt.Upload(q, []float64{1, 2}))(t)
	require.NoError(t, v1.ScaleF64Args{X: x, By: 3, N: 2}.Launch(q))
	require.Equal(t, []float64{3, 6}, must(rt.Download(q, x))(t))
	require.ErrorIs(t, v1.ScaleF64(q, x, 1, v1.Lanes), rt.ErrArgument)

	other := v1.Item{At: rt.Vec3[float32]{Z: 2}, M: v1.On}
	other.Link.SetCount(10)
	items := must(rt.NewBuffer[v1.Item](q, 2))(t)
	err := v1.AbsorbF32(q, items, other, must(rt.Upload(q, []rt.Half{rt.NewHalf(0.5)}))(t), must(rt.Upload(q, []byte{7}))(t))
	if err != nil && q.Device().Info().Platform.Name == "rusticl" {
		// Mesa misreads the packed member, and these bindings do not adapt it.
		require.ErrorIs(t, err, errors.ErrUnsupported)
		require.ErrorContains(t, err, "misreads a packed struct")
	} else {
		require.NoError(t, err)
		got := must(rt.Download(q, items))(t)[1]
		require.Equal(t, []float32{0.5, 2.5, 7, 15}, []float32{got.At.X, got.At.Z, float32(got.W.Bits()), float32(got.Link.Count())})
	}

	v := must(rt.Upload(q, []rt.Vec8[int32]{{1}, {7: 2}}))(t)
	require.NoError(t, v1.ReverseF32(q.Over(2).Group(2), v, 2))
	require.Equal(t, []rt.Vec8[int32]{{7: 2}, {1}}, must(rt.Download(q, v))(t))

	src, dst := must(rt.UploadImage2D(q, rt.RFloat, 3, 1, []float32{1, 2, 3}))(t), must(rt.NewImage2D(q, rt.RFloat, 3, 1))(t)
	require.NoError(t, v1.ShiftF32(q, dst, src, must(rt.NewSampler(q, rt.Sampling{}))(t), 3, 1))
	require.Equal(t, []float32{2, 3, 3}, must(rt.DownloadImage[float32](q, dst))(t))
}

func TestBinariesV1(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := must(rt.Open())(t)
	a := must(rt.Upload(q, []int32{1, 2}))(t)
	err := v1.Twice(q, a, 2)
	if d := q.Device().Info(); d.DriverVersion == "Oclgrind 21.10" || len(d.ILVersions) > 0 {
		require.NoError(t, err)
		require.Equal(t, []int32{2, 4}, must(rt.Download(q, a))(t))
		return
	}
	// Neither file suits this device, which the runtime can only tell by reading both.
	require.ErrorIs(t, err, rt.ErrNoBinary)
	require.ErrorContains(t, err, "Oclgrind 21.10")
	require.ErrorContains(t, err, "SPIR-V")
}

// The tool must take old bindings for its own, and old binaries for binaries.
func TestToolReadsV1(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("v1")))
	tool := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), "go", append([]string{"tool", "clbindgen"}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	files := must(filepath.Glob(filepath.Join(dir, "binaries", "*")))(t)
	require.Len(t, files, 2)
	for _, file := range files {
		require.Contains(t, tool("inspect", file), `"twice"`)
	}
	bindings := filepath.Join(dir, "features_cl.go")
	tool("-o", bindings, "-DREAL=short", filepath.Join(dir, "features.cl"))
	require.Contains(t, string(must(os.ReadFile(bindings))(t)), "func Scale(q rt.Target, x *rt.Buffer[int16]")
}
