package gen

import (
	"go/doc/comment"
	"strings"
	"unicode"
)

// docComment returns text as the doc comment of a package-level declaration.
func docComment(text string) string {
	text = printable(text)
	// gofmt rewrites doc comments, and what it makes of a list or an indented
	// block is not always its last word.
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
		// The blank after the slashes disarms go:generate and line, but not these.
		if word := strings.TrimSpace(line); strings.HasPrefix(word, "+build") || strings.HasPrefix(word, "go:build") {
			line = strings.Replace(line, word, `"`+word+`"`, 1)
		}
		if b.WriteString("//"); line[0] != '\t' && line[0] != '\n' {
			b.WriteByte(' ')
		}
		b.WriteString(line)
	}
	return b.String()
}

// printable replaces what Go source cannot hold, or what would hide text from a reader.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if hidden(r) {
			return ' '
		}
		return r // strings.Map itself replaces invalid UTF-8
	}, text)
}

func hidden(r rune) bool {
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

// oneLine keeps a name that may hold anything, such as a file's, within its sentence.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
