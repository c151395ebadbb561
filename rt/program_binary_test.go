package rt_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func binaryOf(t testing.TB, q *rt.Queue, p *rt.Program) []byte {
	t.Helper()
	data, err := p.Binary(t.Context(), q)
	require.NoError(t, err)
	return data
}

func loadBinaries(t testing.TB, files ...[]byte) *rt.Program {
	t.Helper()
	p, err := rt.LoadBinaries(files...)
	require.NoError(t, err)
	closeLater(t, p)
	return p
}

// edited returns a file with a change, and a checksum that is right.
func edited(t testing.TB, data []byte, edit func(*binfile.File)) []byte {
	t.Helper()
	f, err := binfile.Decode(data)
	require.NoError(t, err)
	edit(f)
	data, err = f.Encode()
	require.NoError(t, err)
	return data
}

// shipped returns answerSpec as generated with -binaries, and perhaps -no-source.
func shipped(withSource bool, files ...[]byte) spec.Program {
	s := answerSpec(answerSource)
	for _, f := range files {
		s.Binaries = append(s.Binaries, string(f))
	}
	if !withSource {
		s.Source, s.Digest = "", binfile.Identify(s).Source
	}
	return s
}

// damaged returns n truncations of data, and n copies with one bit flipped.
func damaged(data []byte, n int) (all [][]byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		flipped := slices.Clone(data)
		flipped[random.IntN(len(data))] ^= 1 << random.IntN(8)
		all = append(all, flipped, data[:random.IntN(len(data))])
	}
	return all
}

func TestEmbeddedBinaries(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := open(t)
	good := edited(t, binaryOf(t, q, embedProgram(t, shipped(true))), func(f *binfile.File) {
		if len(f.Parts) > 0 { // PTX would suit other devices and drivers, so keep only the machine code.
			code, err := f.UnpackPart(1)
			require.NoError(t, err)
			f.Parts, f.Code = nil, code
			f.Reading.General, f.Reading.NoGeneral = nil, "the test has removed it"
		}
	})
	otherDriver := edited(t, good, func(f *binfile.File) { f.Target.Driver = "0.1" })
	misfits := []struct {
		file []byte
		why  string
	}{
		{good[:len(good)/2], "damaged"},
		{otherDriver, "AllowOtherDrivers"},
		{edited(t, good, func(f *binfile.File) { f.Target.Device = "abacus" }), "another device"},
		{edited(t, good, func(f *binfile.File) { f.Source = "0123" }), "other source"},
		{edited(t, good, func(f *binfile.File) { f.Options = []string{"-DANSWER=0"} }), "-DANSWER=0"},
		{edited(t, good, func(f *binfile.File) { f.Code = bytes.Repeat([]byte("not code "), 100) }), "the driver refused it"},
		{edited(t, good, func(f *binfile.File) {
			f.Kind, f.Reading.General, f.Code = binfile.SPIRV, nil, append([]byte{3, 2, 0x23, 7, 0, 0, 9, 0}, make([]byte, 12)...)
		}), "the device takes"},
	}
	var bad [][]byte
	for _, m := range misfits {
		bad = append(bad, m.file)
	}

	t.Run("the one that fits is used", func(t *testing.T) {
		p, log := embedProgram(t, shipped(false, append(bad, good, good)...)), logSteps(t, nil)
		require.EqualValues(t, 42, answer(t, q, p))
		info := buildInfo(t, q, p)
		require.Equal(t, rt.OriginBinary, info.Origin)
		for i, m := range misfits {
			require.ErrorContains(t, info.Binaries[i].Err, m.why)
		}
		target := info.Binaries[len(bad)].Target
		require.Contains(t, target, q.Device().Info().Name)
		require.Equal(t, []rt.BinaryStatus{{Target: target, Used: true}, {Target: target}}, info.Binaries[len(bad):])
		require.Equal(t, len(bad), log.count("passed over a binary"))
		require.Equal(t, good, binaryOf(t, q, p))
	})
	t.Run("source is the last resort", func(t *testing.T) {
		p := embedProgram(t, shipped(true, bad...))
		require.EqualValues(t, 42, answer(t, q, p))
		require.Equal(t, rt.OriginSource, buildInfo(t, q, p).Origin)
	})
	t.Run("nothing fits until other drivers are allowed", func(t *testing.T) {
		p := embedProgram(t, shipped(false, bad...))
		_, err := tryAnswer(q, p)
		for _, m := range misfits {
			refused(t, err, rt.ErrNoBinary, q.Device().String(), m.why, "clbindgen compile")
		}
		require.Equal(t, rt.BuildFailed, buildInfo(t, q, p).Status)
		p.AllowOtherDrivers()
		require.EqualValues(t, 42, answer(t, q, p))
		require.True(t, buildInfo(t, q, p).Binaries[1].Used)
		require.Equal(t, otherDriver, binaryOf(t, q, p), "it does not pass for this driver's")
	})
	t.Run("options rule a binary out", func(t *testing.T) {
		require.EqualValues(t, 43, answer(t, q, with(t, embedProgram(t, shipped(true, good)), "-DANSWER=43")))
		withoutSource := with(t, embedProgram(t, shipped(false, good)), "-DANSWER=43")
		refused(t, withoutSource.Build(t.Context(), q), rt.ErrNoBinary, "without its source")
	})
	t.Run("damage never reaches the driver", func(t *testing.T) {
		files := damaged(good, 200)
		for _, file := range files {
			refused(t, embedProgram(t, shipped(false, file)).Build(t.Context(), q), rt.ErrNoBinary, "unreadable")
			_, err := rt.LoadBinaries(file)
			refused(t, err, rt.ErrNoBinary, "binary 1: ")
		}
		require.EqualValues(t, 42, answer(t, q, embedProgram(t, shipped(true, files...))))
	})
	t.Run("files alone make a program", func(t *testing.T) {
		p := loadBinaries(t, bad[0], bad[2], good)
		require.Equal(t, answerSpec("").Kernels, p.Kernels())
		require.EqualValues(t, 42, answer(t, q, p))
		require.True(t, buildInfo(t, q, p).Binaries[2].Used)
		out, wide := zeroed[int32](t, q, 1), int64(1)
		refused(t, p.Kernel("answer").Launch(q.Over(1), rt.BufferArg(out), rt.ValueArg(&wide)), rt.ErrArgument, "parameter add", "4 bytes")
		refused(t, p.Kernel("answer").Launch(q.Over(1), rt.ValueArg(&wide), rt.ValueArg(&wide)), rt.ErrArgument, "takes a buffer")

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := p.Binary(ctx, q)
		refused(t, err, context.Canceled)
		_, err = rt.LoadBinaries()
		refused(t, err, rt.ErrNoBinary)
	})
}

func TestBinaryDoesNotNameTheHomeFolder(t *testing.T) {
	const user = "private.name"
	if !inChild(t, "HOME="+filepath.Join(t.TempDir(), user), "XDG_CACHE_HOME=", "CLBINDGEN_CACHE=off") {
		return
	}
	q := open(t)
	linked := embedProgram(t, answerSpec(callerSource))
	require.NoError(t, linked.Link(scaler(t, "3")))
	plain := embedProgram(t, answerSpec("kernel void answer(global int *out, int add) { out[add] = 16; }"))
	for _, p := range []*rt.Program{plain, linked} {
		data := binaryOf(t, q, p)
		require.False(t, bytes.Contains(data, []byte(user)))
		require.EqualValues(t, 16, answer(t, q, loadBinaries(t, data)))
	}
}
