package lex

import "strings"

// Annotation is a comment of the form "//clbindgen:name args". Users know it as a
// directive; in the lexer and preprocessor that word means a line such as #define.
type Annotation struct {
	Name, Args   string
	Pos, ArgsPos Pos
	// Trailing reports that code comes before it on its line.
	Trailing bool
}

const annotationPrefix = "clbindgen:"

// annotationStart returns the offset in a comment at which a line starts with
// "clbindgen:", in upper or lower case, or -1. It also finds malformed annotations,
// so that they can be reported, but not one that is commented out.
func annotationStart(text string) int {
	if strings.HasPrefix(text, "//"+annotationPrefix) {
		return 2
	}
	at, margin := 2, " \t*!"
	if text[1] == '/' {
		margin = " \t"
		if strings.HasPrefix(text, "///") || strings.HasPrefix(text, "//!") {
			at++
		}
	}
	for line := range strings.Lines(text[at:]) {
		// Space before the prefix is allowed, because formatters add it. Space
		// after the colon means that the line is prose.
		rest, n := strings.TrimLeft(line, margin), len(annotationPrefix)
		if len(rest) > n && strings.EqualFold(rest[:n], annotationPrefix) && isIdentByte[rest[n]] {
			return at + len(line) - len(rest)
		}
		at += len(line)
	}
	return -1
}

// Annotations returns the annotations between token i and the token before it. It
// fails on a malformed one.
func (f *File) Annotations(i int) []Annotation {
	first := 0
	if i > 0 {
		first = f.commentAfter(f.Tokens[i-1].Pos)
	}
	var annotations []Annotation
	for _, c := range f.comments[first:f.commentAfter(f.Tokens[i].Pos)] {
		if !c.isAnnotation {
			continue
		}
		text := f.logical[c.from:c.to]
		start := annotationStart(text)
		name, ok := strings.CutPrefix(text[start:], annotationPrefix)
		if !ok || strings.TrimRight(text[:start], " \t") != "//" {
			Fail(f.base+Pos(int(c.from)+start), "a directive is a comment of its own that starts with //%s", annotationPrefix)
		}
		args := ""
		if n := strings.IndexAny(name, " \t"); n >= 0 {
			name, args = name[:n], strings.TrimLeft(name[n:], " \t")
		}
		annotations = append(annotations, Annotation{
			Name: CleanText(name), Args: CleanText(strings.TrimSpace(args)),
			Pos: f.base + Pos(c.from), ArgsPos: f.base + Pos(int(c.to)-len(args)), Trailing: c.trailing,
		})
	}
	return annotations
}
