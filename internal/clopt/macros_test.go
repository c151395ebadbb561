package clopt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDefined(t *testing.T) {
	options := []string{"-DA=1", "-DB", "-cl-mad-enable", "-UA", "-DF(x)=x", "-DB=2", "-DE="}
	assert.Equal(t, []string{"F", "B", "E"}, Defined(options))
	assert.Equal(t, map[string]string{"A": "", "B": "2", "E": "", "F": "(x) x"}, Definitions(options))
}

func TestFindOverrides(t *testing.T) {
	for source, want := range map[string]string{
		"#define A 1": "always",
		"\n /* x */ # /* y */ define \\\n A(x) 1":  "always",
		"#if 1\n#endif\n#define A":                 "always",
		"char *s = \"/*\", c = '\"';\n#define A 1": "always",
		"// it's /*\n#define A 1":                  "always",
		"#error don't\n#define A 1":                "always",
		"#ifndef A\n#define A 1\n#endif":           "maybe",
		"#define AB 1\n#define B A\n#undef A":      "",
		"int x; /*\n#define A 1\n*/":               "",
		"// \\\n#define A 1":                       "",
		"#define B \\\n#define A 1":                "",
		"/* #define A 1":                           "",
		"\"\\":                                     "",
	} {
		got := ""
		for _, o := range FindOverrides(source, []string{"A"}) {
			got += map[bool]string{false: "always", true: "maybe"}[o.IsConditional]
		}
		assert.Equal(t, want, got, source)
		forbidden := ForbidOverrides(source, []string{"A"})
		assert.Equal(t, want != "", strings.Contains(forbidden, "#error this"), source)
		assert.Equal(t, strings.Count(source, "\n"), strings.Count(forbidden, "\n"))
	}
}
