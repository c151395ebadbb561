// Package suggest finds the word that a user probably meant.
package suggest

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/loosename"
)

// Hint returns "; did you mean X?" for the choice nearest to word, or "" if
// none is near. The first of equally near choices wins.
func Hint(word string, choices []string) string {
	return ask(Nearest(word, choices, limitFor(word)))
}

// Param is [Hint] for the names of parameters in OpenCL C. The word may also be near the name that
// one has in Go, such as rowStrideX for row_stride_x, or rangeArg for range.
func Param(word string, names []string) string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = loosename.Key(name)
	}
	key := loosename.Key(word)
	for _, wanted := range []string{key, strings.TrimSuffix(key, "arg"), Nearest(key, keys, limitFor(word))} {
		if i := slices.Index(keys, wanted); i >= 0 && wanted != "" && names[i] != word {
			return ask(names[i])
		}
	}
	return Hint(word, names)
}

func limitFor(word string) int { return min(len(word)/4+1, 3) }

func ask(meant string) string {
	if meant == "" {
		return ""
	}
	return "; did you mean " + meant + "?"
}

// Nearest returns the first choice that takes the fewest edits to get from word, or "" if
// all take more than limit. A change of case is no edit.
func Nearest(word string, choices []string, limit int) (best string) {
	for _, c := range choices {
		if c == word || max(len(c)-len(word), len(word)-len(c)) > limit {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(c), limit); d <= limit && d < len(word) {
			best, limit = c, d-1
		}
	}
	return best
}

// distance counts the insertions, deletions, replacements and swaps that turn
// a into b. Any count above limit stands for all larger ones.
func distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a) + len(b)
	}
	if limit <= 0 {
		return 1
	}
	d := min(distance(a[1:], b, limit-1), distance(a, b[1:], limit-1), distance(a[1:], b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		d = min(d, distance(a[2:], b[2:], limit-1))
	}
	return d + 1
}
