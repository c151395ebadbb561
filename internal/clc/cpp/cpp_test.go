package cpp

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

var headers = fstest.MapFS{
	"once.h":      {Data: []byte("#pragma once\nonce")},
	"guarded.h":   {Data: []byte("#ifndef G\n#define G\nguarded\n#endif")},
	"plain.h":     {Data: []byte("plain X")},
	"sub/near.h":  {Data: []byte("#include \"plain.h\"")},
	"sub/plain.h": {Data: []byte("beside")},
	"a/next.h":    {Data: []byte("a\n#include_next <next.h>")},
	"b/next.h":    {Data: []byte("b")},
}

// run preprocesses a source, and returns its tokens separated by spaces.
func run(source string, options ...string) (u *Unit, text string, failure *lex.Error) {
	fsys := fstest.MapFS{"k.cl": {Data: []byte(source)}}
	for name, f := range headers {
		fsys[name] = f
	}
	failure = lex.Try(func() {
		var err error
		if u, err = Preprocess(lex.NewSet(), Config{FS: fsys, Options: options, IncludeDirs: []string{"a", "b"}}, nil, []string{"k.cl"}); err != nil {
			lex.Fail(0, "%v", err)
		}
		words := make([]string, len(u.Tokens))
		for i, t := range u.Tokens {
			words[i] = u.Set.Spelling(t.Sym)
		}
		text = strings.Join(words, " ")
	})
	return u, text, failure
}

// expansionCases returns each source in testdata with the tokens that it must give.
func expansionCases(t testing.TB) map[string]string {
	archive, err := txtar.ParseFile("testdata/expand.txtar")
	require.NoError(t, err)
	all := map[string]string{}
	for _, f := range archive.Files {
		source, want, ok := strings.Cut(string(f.Data), "=> ")
		require.True(t, ok, f.Name)
		all[source] = strings.TrimSpace(want)
	}
	return all
}

func TestExpand(t *testing.T) {
	for source, want := range expansionCases(t) {
		_, got, failure := run(source)
		require.Nil(t, failure, source)
		assert.Equal(t, want, got, source)
	}
}

func TestOptions(t *testing.T) {
	const source = "A B F(2) C cl_khr_fp64 __OPENCL_C_VERSION__ __opencl_c_pipes __FAST_RELAXED_MATH__"
	_, got, failure := run(source, "-DA", "-DB=x y", "-DF(x)=x+1", "-DC=1", "-UC", "-Ucl_khr_fp64", "-cl-std=CL2.0", "-cl-fast-relaxed-math")
	require.Nil(t, failure)
	assert.Equal(t, "1 x y 2 + 1 C cl_khr_fp64 200 1 1", got)
	_, got, _ = run(source)
	assert.Equal(t, "A B F ( 2 ) C 1 120 __opencl_c_pipes __FAST_RELAXED_MATH__", got)
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"#endif":                            "#endif without #if",
		"#if 1\n#else\n#elif 1\n#endif":     "#elif after #else",
		"#if\n#endif":                       "expected a constant, found nothing",
		"#if 1 2\n#endif":                   `unexpected "2" in #if`,
		"#if 1.5\n#endif":                   `"1.5" is not a valid number here`,
		"#if A / (2 * N)\n#endif":           `division by zero, since "N" is not a macro; define it with -D`,
		"#if 1 % 0\n#endif":                 "division by zero",
		"#if defined(\n#endif":              `"defined" needs the name of a macro`,
		"#ifdef\n#endif":                    "#ifdef needs the name of a macro",
		"#define":                           "#define needs the name of a macro",
		"#define F(a, a)":                   `macro "F" has a malformed parameter list`,
		"#define F(a) a ##":                 "## cannot start or end a macro",
		"#define F(a)\nF(1, 2)":             `too many arguments for macro "F", which takes 1`,
		"#define F(a, b)\nF(1)":             `too few arguments for macro "F", which takes 2`,
		"#define F(a)\nF(1":                 `the arguments of macro "F" are never closed`,
		"#define F(a)\nF(\n#include <a>\n)": "#include cannot stand among the arguments of a macro",
		"#include":                          `#include needs "file" or <file>`,
		"#inclde <a>":                       "unknown directive #inclde",
		"_Pragma(1)":                        "_Pragma needs a string",
	} {
		_, _, failure := run(source)
		require.NotNil(t, failure, source)
		assert.Equal(t, want, failure.Msg)
		assert.NotZero(t, failure.Pos, source)
	}
}

func TestInvalidWideCharacters(t *testing.T) {
	for constant, want := range map[string]string{
		`L''`:            "empty character constant",
		`L'ab'`:          `wide character constant "L'ab'" has more than one character`,
		`L'\0a'`:         "has more than one character",
		`L'\x'`:          "invalid escape",
		`L'\x100000000'`: "invalid escape",
		`L'\ud800'`:      "invalid escape",
		"L'\xe9'":        "is not valid UTF-8",
		`L 'a'`:          `unexpected "'a'" in #if`,
		`L'a`:            `unexpected "'a" in #if`,
		`u'a'`:           "OpenCL C has no character constants with the prefix u; use L or a number",
		`U'a'`:           "with the prefix U;",
		`1 + u8'a'`:      "with the prefix u8;",
	} {
		_, _, failure := run("#if " + constant + "\n#endif")
		require.NotNil(t, failure, constant)
		assert.Contains(t, failure.Msg, want)
	}
}

// A wide character is unsigned on some devices, so they may take the other branch.
func TestWideCharactersDependOnTheDevice(t *testing.T) {
	u, _, failure := run("#if L'\\0' - 1 < 0\nsigned\n#endif\n#if '\\0' - 1 < 0\nalways\n#endif")
	require.Nil(t, failure)
	assert.NotNil(t, u.BranchAt(0))
	assert.Nil(t, u.BranchAt(1))
}

// FuzzPreprocess checks that a flattened program expands as the files do, also on
// a device that defines a macro which we did not.
func FuzzPreprocess(f *testing.F) {
	for source := range expansionCases(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		u, _, failure := run(source)
		if failure != nil {
			return
		}
		var flat Text
		if lex.Try(func() { u.Flatten(&flat, Markers{}, nil) }) != nil {
			return
		}
		// Flattening changes __FILE__, __LINE__ and invalid UTF-8 on purpose.
		if u.Set.HasSpelling(`"k.cl"`) || strings.Contains(source, "LINE") || strings.ContainsFunc(source, func(r rune) bool { return r > '~' }) {
			return
		}
		for _, options := range [][]string{nil, {"-DVENDOR"}} {
			_, want, failure := run(source, options...)
			_, got, flatFault := run(flat.String(), options...)
			if failure == nil && (options == nil || flatFault == nil || !strings.HasPrefix(flatFault.Msg, "#error clbindgen")) {
				require.Nil(t, flatFault, flat.String())
				require.Equal(t, want, got, flat.String())
			}
		}
	})
}
