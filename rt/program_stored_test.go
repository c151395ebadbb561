package rt_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func withBinaries(s spec.Program, files ...[]byte) spec.Program {
	for _, f := range files {
		s.Binaries = append(slices.Clip(s.Binaries), string(f))
	}
	return s
}

func withoutSource(s spec.Program) spec.Program {
	s.Source, s.Digest, s.Reader = "", binfile.Identify(s).Source, nil
	return s
}

// olderBinary returns the file that an earlier release would make: the user's text, and no facts.
func olderBinary(t *testing.T, q *rt.Queue, s spec.Program) []byte {
	s.Reader = nil
	return edited(t, binaryOf(t, q, embedAsIs(t, s)), func(f *binfile.File) { f.Reading = nil })
}

func decoded(t *testing.T, data []byte) *binfile.File {
	f, err := binfile.Decode(data)
	require.NoError(t, err)
	return f
}

func TestBinariesHoldFactsAndChecks(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	s := specOfText(t, threeWays)
	file := binaryOf(t, open(t), embedProgram(t, s))
	s.Reader = func(reading.Input) (reading.Source, error) {
		t.Error("the source was read")
		return nil, os.ErrInvalid
	}
	for name, p := range map[string]*rt.Program{
		"with source": embedAsIs(t, withBinaries(s, file)), "without": embedAsIs(t, withBinaries(withoutSource(s), file)), "alone": loadBinaries(t, file),
	} {
		t.Run(name, func(t *testing.T) {
			q, builds := openCountingBuilds(t)
			requireOverrun(t, q, p, "scatter", 9, 0)
			require.Equal(t, []string{"k from binary"}, builds())
			requireSafe(t, q, p)
			require.Equal(t, []string{"k from binary", "maybe from binary"}, builds())
			require.Equal(t, file, binaryOf(t, q, p))
		})
	}
}

func TestEqualBuildsAreStoredOnce(t *testing.T) {
	q := open(t)
	file := binaryOf(t, q, loadText(t, "kernel void nothing(void) {}"))
	require.Len(t, decoded(t, file).Builds(), 1)
	require.Empty(t, decoded(t, file).Reading.NoGeneral)
}

func TestBinaryServesOnlyItsDirectives(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", t.TempDir())
	q, plain := open(t), specOfText(t, threeWays)
	unchecked, overread := specOfText(t, threeWays), specOfText(t, threeWays)
	unchecked.Kernels[1].Unchecked = true
	overread.Kernels[1].Params = slices.Clone(overread.Kernels[1].Params)
	overread.Kernels[1].Params[1].Overread = true
	for _, other := range []spec.Program{unchecked, overread} {
		file := binaryOf(t, q, embedProgram(t, other))
		require.Equal(t, other.Kernels, loadBinaries(t, olderBinary(t, q, other), file).Kernels())
		p := embedProgram(t, withBinaries(plain, file))
		requireSafe(t, q, p)
		require.ErrorContains(t, buildInfo(t, q, p).Binaries[0].Err, "other unchecked or overread directives")
	}
}

func TestInconsistentFactsAreAnError(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, s := open(t), specOfText(t, threeWays)
	good := binaryOf(t, q, embedProgram(t, s))
	withFacts := func(edit func(*reading.Facts)) []byte {
		return edited(t, good, func(f *binfile.File) {
			facts, err := f.Facts()
			require.NoError(t, err)
			edit(facts)
			general := f.Reading.General
			f.Reading, err = binfile.NewReading(facts, "")
			require.NoError(t, err)
			f.Reading.General = general
		})
	}
	for want, edit := range map[string]func(*reading.Facts){
		"has no facts":    func(f *reading.Facts) { f.Kernels = nil },
		"fewer objects":   func(f *reading.Facts) { f.Kernels[0].Objects = f.Kernels[0].Objects[:1] },
		"negative size":   func(f *reading.Facts) { f.Kernels[0].Objects[0].ElementSize = -4 },
		"7 dimensions":    func(f *reading.Facts) { f.Kernels[0].Dims = 7 },
		"data is damaged": func(f *reading.Facts) { f.Kernels[0].Accesses = f.Kernels[0].Accesses[:8] },
	} {
		_, err := storeAt(q, loadBinaries(t, withFacts(edit)), "fill", 0, 0)
		require.ErrorContains(t, err, want)
	}

	p := loadBinaries(t, edited(t, good, func(f *binfile.File) {
		general, err := binfile.NewBuild(f.Reading.General.Code, reading.Checks{Kernels: map[string]bounds.ObjectSet{"maybe": {1 << 40}}})
		require.NoError(t, err)
		general.Parts, f.Reading.General = f.Reading.General.Parts, &general
	}))
	requireStored(t, q, p, "maybe", 1, 1, 0, 7)
	_, err := storeAt(q, p, "maybe", 1, 9)
	require.ErrorContains(t, err, "kernel maybe checks an object that it lacks")
}

func TestOlderBinaryWithSource(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	s := specOfText(t, threeWays)
	older := olderBinary(t, open(t), s)
	q, builds := openCountingBuilds(t)
	p := embedProgram(t, withBinaries(s, older))
	requireSafe(t, q, p)
	require.Equal(t, []string{"k from binary", "scatter from source", "maybe from source"}, builds())

	newer := binaryOf(t, q, p)
	requireSafe(t, q, loadBinaries(t, newer))
	requireSafe(t, q, loadBinaries(t, older, newer))
}

func TestOlderBinaryWithoutSource(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, s := open(t), specOfText(t, threeWays)
	facts, err := decoded(t, binaryOf(t, q, embedProgram(t, s))).Facts()
	require.NoError(t, err)
	text, err := json.Marshal(facts)
	require.NoError(t, err)
	older, log := olderBinary(t, q, s), logSteps(t, nil)
	s = withBinaries(withoutSource(s), older)
	s.Facts = []spec.Facts{{Options: []string{"-DOTHER"}, JSON: "{}"}, {JSON: string(text)}}
	p := embedAsIs(t, s)
	requireOnlyRefuses(t, q, p, "an earlier clbindgen made its binary")
	require.Equal(t, older, binaryOf(t, q, p))
	requireStored(t, q, loadBinaries(t, older), "scatter", 1, 0, 0, 7)
	require.Zero(t, log.count(runsUnchecked))
}

func TestCacheHoldsFactsAndTheUsualBuild(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CLBINDGEN_CACHE", dir)
	q, builds := openCountingBuilds(t)
	s, reads := specOfText(t, threeWays), 0
	read := s.Reader
	s.Reader = func(in reading.Input) (reading.Source, error) {
		reads++
		return read(in)
	}
	require.NoError(t, embedAsIs(t, s).Build(t.Context(), q))
	entry, err := os.ReadFile(onlyEntry(t, dir))
	require.NoError(t, err)
	require.Len(t, decoded(t, entry).Builds(), 1)

	p := embedAsIs(t, s)
	requireOverrun(t, q, p, "fill", 0, 9)
	requireOverrun(t, q, p, "scatter", 9, 0)
	require.Equal(t, 1, reads)
	requireSafe(t, q, p)
	require.Equal(t, []string{"k from source", "k from cache", "maybe from source"}, builds())
	requireSafe(t, q, loadBinaries(t, binaryOf(t, q, p)))

	// An entry that is taken for a whole file says what it lacks.
	p = loadBinaries(t, entry)
	requireStored(t, q, p, "maybe", 0, 9, 0, 0)
	require.Equal(t, []string{"kernel maybe: its binary has no general build: the disk cache holds only the usual build"}, buildInfo(t, q, p).Unchecked)
}

func TestLargeProgramIsReadOnce(t *testing.T) {
	q := open(t)
	useDefaultCache(t)
	s, reads := specOfText(t, threeWays+"kernel void idle(void) {} kernel void fifth(void) {} //"+strings.Repeat("x", 16<<10)), 0
	read := s.Reader
	s.Reader = func(in reading.Input) (reading.Source, error) {
		reads++
		return read(in)
	}
	start := func(wantReads int) *rt.Program {
		t.Helper()
		p := embedAsIs(t, s)
		requireOverrun(t, q, p, "fill", 0, 9)
		requireOverrun(t, q, p, "scatter", 9, 0)
		require.Equal(t, wantReads, reads)
		return p
	}
	start(1)
	requireSafe(t, q, start(1))
	require.Equal(t, 2, reads, "a launch in doubt needs the source")

	user, err := os.UserCacheDir()
	require.NoError(t, err)
	entries, err := filepath.Glob(filepath.Join(user, "clbindgen", "*"+binfile.Extension))
	require.NoError(t, err)
	wantEntries := 1
	if onPlatform(q, "Intel") { // The build for the launch in doubt is cached too.
		wantEntries = 2
	}
	require.Len(t, entries, wantEntries)
	for _, entry := range entries {
		require.NoError(t, os.Truncate(entry, 100))
	}
	start(3)
	start(3)
	t.Setenv("CLBINDGEN_CACHE", "off")
	start(4)
}
