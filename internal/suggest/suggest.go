// Package suggest finds the word that a user probably meant.
package suggest

import "strings"

// Hint returns "; did you mean X?" for the choice nearest to word, or "" if
// none is near. The first of equally near choices wins.
func Hint(word string, choices []string) string {
	best, limit := "", min(len(word)/4+1, 3)
	for _, c := range choices {
		if c == word || max(len(c)-len(word), len(word)-len(c)) > limit {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(c), limit); d <= limit && d < len(word) {
			best, limit = c, d-1
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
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
