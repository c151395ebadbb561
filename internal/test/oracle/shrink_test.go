//go:build oclgrind

package oracle

import (
	"fmt"
	"slices"
	"strings"
)

// shrink removes what it can of the launches and the source while the last launch's
// result stays interesting, and describes what is left.
func (s *simulator) shrink(source string, launches []Launch, judge func(*testCase, []Launch) []result, interesting func(result) bool) string {
	var found result
	try := func(lines []string, some []Launch) bool {
		c, err := s.newCase(strings.Join(lines, "\n"))
		if err != nil {
			return false
		}
		defer c.release()
		results := judge(c, some)
		i := slices.IndexFunc(results, interesting)
		if i >= 0 {
			found, launches = results[i], some[:i+1]
		}
		return i >= 0
	}
	lines := strings.Split(source, "\n")
	if !try(lines, launches) {
		return "it did not happen a second time:\n" + source
	}
	if !try(lines, launches[len(launches)-1:]) {
		for i := len(launches) - 2; i >= 0; i-- {
			try(lines, slices.Delete(slices.Clone(launches), i, i+1))
			i = min(i, len(launches)-1)
		}
	}
	for before := 0; before != len(lines); {
		before = len(lines)
		for i := len(lines) - 1; i >= 0; i-- {
			if n := statementLines(lines[i:]); n > 0 {
				if fewer := slices.Delete(slices.Clone(lines), i, i+n); try(fewer, launches) {
					lines = fewer
				}
			}
		}
	}
	return describe(found, lines, launches)
}

// statementLines returns the number of lines in the statement or function that starts
// at the first line, or 0 if none that can be removed does.
func statementLines(lines []string) int {
	if strings.HasPrefix(lines[0], "#") || strings.HasPrefix(lines[0], "kernel") {
		return 0
	}
	depth := 0
	for i, line := range lines {
		if i == 0 && strings.HasPrefix(strings.TrimSpace(line), "}") {
			return 0
		}
		switch depth += strings.Count(line, "{") - strings.Count(line, "}"); {
		case depth < 0:
			return 0
		case depth == 0:
			return i + 1
		}
	}
	return 0
}

func describe(r result, lines []string, launches []Launch) string {
	var text strings.Builder
	if text.WriteString(r.problem); r.problem == "" {
		fmt.Fprintf(&text, "%+v", *r.badWrite)
	}
	for i, line := range lines {
		fmt.Fprintf(&text, "\n%3d %s", i+1, line)
	}
	for _, l := range launches {
		fmt.Fprintf(&text, "\n%+v", l)
	}
	return text.String()
}
