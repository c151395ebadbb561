package instrument

import (
	_ "embed" // for the prelude
	"strings"
	"sync"
)

//go:embed prelude.cl
var preludeSource string

// prelude returns what the checks need, on one line so that no line of the program moves.
var prelude = sync.OnceValue(func() string {
	const inlined = "__attribute__((always_inline))"
	var b strings.Builder
	for line := range strings.Lines(preludeSource) {
		if code, _, _ := strings.Cut(line, "//"); strings.TrimSpace(code) != "" {
			b.WriteString(strings.TrimSpace(code) + " ")
		}
	}
	return strings.ReplaceAll(b.String(), inlined, inlined+" "+internalLinkage)
})
