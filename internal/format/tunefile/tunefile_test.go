package tunefile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// sample is what testdata/v1.json holds. Never change that file.
func sample() Entry {
	return Entry{
		Key:      Key{"blur", "Example CL", "Abacus(R) 9000"},
		Identity: binfile.Identity{Source: "fa2b8e1c", Options: []string{"-DTILE=8"}},
		Macros:   map[string]int64{"TILE": 16}, Groups: map[string][3]int{"sharpen": {32, 4, 1}},
		Driver: "1.2.3", Nanoseconds: 1200, DefaultNanoseconds: 3400,
	}
}

func frozen(t *testing.T) string {
	text, err := os.ReadFile("testdata/v1.json")
	require.NoError(t, err)
	return string(text)
}

func TestFrozenVersion1(t *testing.T) {
	clean, want := frozen(t), sample()
	want.Position = "tuned.json:4:3"
	t.Chdir(t.TempDir())
	for _, text := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")} {
		require.NoError(t, os.WriteFile("tuned.json", []byte(text), 0o666))
		got, err := Read("tuned.json")
		require.NoError(t, err)
		require.Equal(t, []Entry{want}, got)
	}
}

func TestDamage(t *testing.T) {
	clean := frozen(t)
	replace := func(old, text string) string { return strings.Replace(clean, old, text, 1) }
	entry := clean[strings.Index(clean, "\t\t{"):strings.LastIndex(clean, "\n\t]")]
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		"":                                   "1:1: unexpected end of JSON input",
		"{}":                                 `1:1: not a file of tuned choices`,
		"[]":                                 "1:1: unexpected array",
		clean[:60]:                           "6:3",
		replace(`"TILE": 16`, `"TILE": 16,`): "14:4: invalid character '}'",
		replace(`16`, `"16"`):                "13:16: unexpected string",
		replace(`16`, `null`):                "4:3: macro TILE is null",
		replace(`16`, `1.5`):                 "13:15: unexpected number 1.5",
		replace(`"macros"`, `"macro"`):       `4:3: unknown field "macro"`,
		replace(`"blur"`, `""`):              `4:3: an entry needs "program"`,
		replace(entry, entry+",\n"+entry):    "26:3: a second entry for blur on Abacus(R) 9000 (Example CL); the first is at tuned.json:4:3",
		"\xff\xfe{\x00}\x00":                 " the file is UTF-16",
		"\x00{\x00}":                         " the file is UTF-16",
		`{"version": 2, "entries": 1}`:       " in format version 2, but this clbindgen reads version 1",
	} {
		require.NoError(t, os.WriteFile("tuned.json", []byte(text), 0o666))
		assert.ErrorContains(t, Merge("tuned.json", sample()), "tuned.json:"+want)
		after, err := os.ReadFile("tuned.json")
		require.NoError(t, err)
		require.Equal(t, text, string(after))
	}
	_, err := Read(".")
	require.ErrorContains(t, err, "not a regular file")
}

func TestMergeKeepsAddedKeys(t *testing.T) {
	const before, after = "{\n\t\"why\": \"n < 1009 & é\",\n", "\t\"notes\": {\n\t\t\"entries\": 1e400\n\t}\n}\n"
	path := filepath.Join(t.TempDir(), "tuned.json")
	edited := before + `"version": 1, "entries" :  [ ] ,` + after
	require.NoError(t, os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(edited, "\n", "\r\n")), 0o666))
	want := before + strings.TrimSuffix(strings.TrimPrefix(frozen(t), "{\n"), "\n}\n") + ",\n" + after
	for range 2 {
		require.NoError(t, Merge(path, sample()))
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	}
}

func TestMergesAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tuned.json")
	var merges sync.WaitGroup
	for i := range 20 {
		e := sample()
		e.Device = fmt.Sprint(i % 10)
		merges.Go(func() { assert.NoError(t, Merge(path, e)) })
	}
	merges.Wait()
	entries, err := Read(path)
	require.NoError(t, err)
	require.Len(t, entries, 10)
	for i, e := range entries {
		require.Equal(t, fmt.Sprint(i), e.Device)
	}
}

func TestStale(t *testing.T) {
	for want, edit := range map[string]func(*spec.Program){
		"the source has changed":                 func(p *spec.Program) { p.Digest = "0" },
		`tuned with options ["-DTILE=8"], not`:   func(p *spec.Program) { p.Options = []string{"-DTILE=4"} },
		"TILE is not a tuned macro":              func(p *spec.Program) { p.Tunables = nil },
		"TILE=16 breaks the condition TILE < 16": func(p *spec.Program) { p.Where = []spec.Formula{{Text: "TILE < 16", Postfix: "TILE 16 <"}} },
		"sharpen is not a kernel whose group":    func(p *spec.Program) { p.Kernels[0].RoundUp = false },
	} {
		e := sample()
		p := spec.Program{
			Digest: e.Source, Options: e.Options, Tunables: []spec.Tunable{{Name: "TILE", Values: []int64{16}}},
			Kernels: []spec.Kernel{{Name: "sharpen", RoundUp: true}},
		}
		require.NoError(t, e.Stale(&p))
		edit(&p)
		require.ErrorContains(t, e.Stale(&p), want)
	}
}
