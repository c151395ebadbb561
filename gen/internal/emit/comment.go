package emit

import (
	"go/doc/comment"
	"strings"
	"unicode"
)

// docComment returns text as the doc comment of a package-level declaration.
func docComment(text string) string {
	text = printable(text)
	// gofmt rewrites doc comments, and may rewrite a list or an indented block
	// again on a second pass. Repeating its step here leaves it nothing to change.
	for range 8 {
		if !strings.Contains(text, "\n") {
			break
		}
		next := string(new(comment.Printer).Comment(new(comment.Parser).Parse(text)))
		if next == text {
			break
		}
		text = next
	}
	return lineComment(text)
}

// lineComment returns text as comment lines that no tool takes for an instruction.
func lineComment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.Trim(printable(text), "\n")) {
		// A blank after the slashes turns go:generate and line into plain comments,
		// but gofmt and go vet still take these for build constraints.
		if word := strings.TrimSpace(line); strings.HasPrefix(word, "+build") || strings.HasPrefix(word, "go:build") {
			line = strings.Replace(line, word, `"`+word+`"`, 1)
		}
		b.WriteString("//")
		if line[0] != '\t' && line[0] != '\n' {
			b.WriteByte(' ')
		}
		b.WriteString(line)
	}
	return b.String()
}

// printable replaces what Go source cannot hold, or what would hide text from a reader.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return ' '
		}
		return r // strings.Map itself replaces invalid UTF-8
	}, text)
}

// isInvisible reports whether r is a control character other than a newline or a
// tab, a byte-order mark, or a character that reverses the direction of text.
func isInvisible(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return r == '\ufeff' || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// paragraphs joins the parts that are not empty.
func paragraphs(parts ...string) string {
	var kept []string
	for _, p := range parts {
		if strings.TrimSpace(p) != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, "\n\n")
}

// oneLine replaces each run of white space with a blank, so that a file name with
// a newline in it stays within its sentence.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// joinWithAnd returns a list such as "a, b and c". It needs at least one item.
func joinWithAnd(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// wrap breaks a sentence into the lines of a comment.
func wrap(text string) string {
	const width = 85
	var lines []string
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
