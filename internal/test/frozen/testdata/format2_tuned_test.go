package fixtures

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/fixtures/format2/tuned"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/format/tunefile"
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func TestFormat2TunedMacros(t *testing.T) {
	q := open(t)
	out := must(rt.NewBuffer[int32](q, 2))(t)
	narrow := must(tuned.FeaturesProgram.With("-DTILE=4"))(t)
	require.NoError(t, tuned.Sizes(q.Using(narrow), out, 10))
	require.Equal(t, []int32{40, 4}, must(rt.Download(q, out))(t))
	require.ErrorContains(t, tuned.Sizes(q.Using(narrow), out, 11), "requires n <= 10 * STEP")
	_, err := tuned.FeaturesProgram.With("-DTILE=16")
	require.ErrorContains(t, err, "breaks the condition")
}

func TestFormat2TunedChoice(t *testing.T) {
	q := open(t)
	// Any device can take the stored choice, under its own name.
	s, device := rthook.Spec(tuned.FeaturesProgram), q.Device().Info()
	s.Choices = slices.Clone(s.Choices[:1])
	s.Choices[0].Platform, s.Choices[0].Device = device.Platform.Name, device.Name
	chosen := q.Using(rt.Embed(s))

	out := must(rt.NewBuffer[int32](q, 5))(t)
	require.NoError(t, tuned.Spread(chosen, out, 3))
	require.Equal(t, []int32{2, 0, 2, 0, 2}, must(rt.Download(q, out))(t))
	require.Equal(t, [3]int{2, 1, 1}, must(tuned.FeaturesProgram.Kernel("spread").Plan(chosen, &[3]int{3}))(t).Group)
	require.EqualError(t, tuned.Spread(chosen, out, 4), "kernel spread: features.cl:20: work-item 3 would write out[6], but out has 5 elements")
	require.NoError(t, tuned.Sizes(chosen, out, 20))
	require.Equal(t, []int32{160, 4}, must(rt.Download(q, out))(t)[:2])
}

func TestFormat2TunedBinaries(t *testing.T) {
	q := open(t)
	out, device := must(rt.NewBuffer[int32](q, 2))(t), q.Device().Info()
	require.NoError(t, tuned.Sizes(q, out, 1))
	want := []int32{2, 2}
	if slices.ContainsFunc(rthook.Spec(tuned.FeaturesProgram).Choices, func(c spec.Choice) bool { return c.Device == device.Name }) {
		want = []int32{8, 4}
	}
	require.Equal(t, want, must(rt.Download(q, out))(t))
	if device.DriverVersion == "Oclgrind 21.10" || device.Platform.Name == "NVIDIA CUDA" {
		require.Equal(t, rt.OriginBinary, must(tuned.FeaturesProgram.Info(q))(t).Origin)
	}
}

// Under another driver version, NVIDIA's files still serve through their PTX.
func TestFormat2LoweredPTX(t *testing.T) {
	q, s := open(t), rthook.Spec(tuned.FeaturesProgram)
	if q.Device().Info().Platform.Name != "NVIDIA CUDA" {
		t.Skip("only NVIDIA's driver takes PTX")
	}
	s.Binaries = slices.Clone(s.Binaries)
	for i, data := range s.Binaries {
		f := must(binfile.Decode([]byte(data)))(t)
		f.Target.Driver = "1.0"
		s.Binaries[i] = string(must(f.Encode())(t))
	}
	p, out := rt.Embed(s), must(rt.NewBuffer[int32](q, 2))(t)
	require.NoError(t, tuned.Spread(q.Using(p), out, 1))
	require.NotZero(t, must(rt.Download(q, out))(t)[0])
	require.True(t, slices.ContainsFunc(must(p.Info(q))(t).Binaries, func(b rt.BinaryStatus) bool {
		return b.Code == "PTX for compute capability 8.0 or later"
	}))
}

//go:embed format2/tuned/tuned.json
var tunedFile []byte

func TestFormat2TunedFileIsNotStale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tuned.json")
	require.NoError(t, os.WriteFile(path, tunedFile, 0o666))
	s, entries := rthook.Spec(tuned.FeaturesProgram), must(tunefile.Read(path))(t)
	require.Len(t, entries, 2)
	for _, e := range entries {
		require.NoError(t, e.Stale(&s))
	}
}
