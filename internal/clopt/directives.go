package clopt

import (
	"iter"
	"strings"
)

// directive is the start of a line for the preprocessor. The runtime links no parser, and
// needs only this much of one.
type directive struct {
	keyword, name string // the first two words
	line, offset  int    // of the #
}

// directives returns those of a snapshot, whose lines end in "\n".
func directives(source string) iter.Seq[directive] {
	return func(yield func(directive) bool) {
		line, counted := 1, 0
		for at := 0; at < len(source); {
			start := skipBlanks(source, at)
			at = endOfLine(source, start)
			if !strings.HasPrefix(source[start:], "#") {
				continue
			}
			line, counted = line+strings.Count(source[counted:start], "\n"), start
			keyword, next := wordAt(source, start+1)
			name, _ := wordAt(source, next)
			if !yield(directive{keyword, name, line, start}) {
				return
			}
		}
	}
}

// skipBlanks returns the next place that is not in white space, a /* comment or a line splice.
func skipBlanks(source string, at int) int {
	for at < len(source) {
		switch rest := source[at:]; {
		case strings.ContainsRune(" \t\v\f", rune(rest[0])):
			at++
		case strings.HasPrefix(rest, "\\\n"):
			at += 2
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest[2:], "*/")
			at = len(source) - len(after)
		default:
			return at
		}
	}
	return at
}

func wordAt(source string, at int) (word string, end int) {
	start := skipBlanks(source, at)
	end = len(source) - len(strings.TrimLeftFunc(source[start:], inName))
	return source[start:end], end
}

// endOfLine returns the start of the next line that does not continue this one.
func endOfLine(source string, at int) int {
	var closer byte // what ends the quote or the // comment that is open
	for ; at < len(source); at++ {
		switch c, rest := source[at], source[at:]; {
		case c == '\n':
			return at + 1
		case strings.HasPrefix(rest, "\\\n"), c == '\\' && closer != 0 && closer != '\n':
			at++
		case closer != 0:
			if c == closer {
				closer = 0
			}
		case c == '"' || c == '\'':
			closer = c
		case strings.HasPrefix(rest, "//"):
			closer = '\n'
		case strings.HasPrefix(rest, "/*"):
			at = skipBlanks(source, at) - 1
		}
	}
	return len(source)
}
