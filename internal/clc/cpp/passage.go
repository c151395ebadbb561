package cpp

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxIndent is the last column that is restored after an edit. It keeps many edits
// on one very long line from making the text very large.
const maxIndent = 1024

// passageWriter writes an edited passage. The user's tokens stay on lines that map
// to their own, and what follows the passage keeps its column too.
type passageWriter struct {
	*copier
	line, column int // of the next byte, in the user's file
	last         lex.Token
}

// writePassage writes the file up to the end of p, with p's pieces in its place.
func (c *copier) writePassage(p *passage) {
	c.copyText(p.start)
	w := passageWriter{copier: c}
	w.line, w.column = c.src.LineCol(p.start)
	for _, part := range p.pieces {
		w.insert(part.before)
		c.cutting = c.cutting || part.startsCut
		if !c.cutting {
			for _, t := range part.source {
				w.token(t)
			}
		}
		c.cutting = c.cutting && !part.endsCut
		w.insert(part.after)
	}
	c.offset = p.end
	line, column := c.src.LineCol(p.end)
	if line == w.line && strings.HasPrefix(c.src.Text[p.end:], "\n") {
		return
	}
	if line != w.line || column != w.column {
		w.startLine(line)
		w.indentTo(column)
	}
}

func (w *passageWriter) add(text string) {
	w.out.Add(text)
	w.column += len(text)
}

// startLine starts a line that maps to a line of the user's file.
func (w *passageWriter) startLine(line int) {
	w.out.Add("\n")
	w.out.SetOrigin(w.name, line, "")
	w.line, w.column = line, 1
}

func (w *passageWriter) indentTo(column int) {
	if w.column < column && column <= maxIndent {
		w.add(strings.Repeat(" ", column-w.column))
	}
}

func (w *passageWriter) insert(text string) {
	if text != "" {
		w.add(text)
		w.last = lex.Token{}
	}
}

// token writes a token. It adds no space that # could turn into part of a string,
// unless the token would otherwise join the last one.
func (w *passageWriter) token(t lex.Token) {
	if w.last.Kind != lex.EOF && (t.Flags&lex.SpaceBefore != 0 || mayJoin(w.last, t)) {
		line, column := w.src.LineCol(w.src.Offset(t.Pos))
		if line != w.line {
			w.startLine(line)
		} else {
			w.add(" ")
		}
		w.indentTo(column)
	}
	w.add(escapeInvalidBytes(w.p.Set.Spelling(t.Sym)))
	w.last = t
}

// mayJoin reports whether two tokens could be read otherwise with no space between.
func mayJoin(a, b lex.Token) bool {
	standsAlone := func(t lex.Token) bool { return t.DepthChange() != 0 || t.Sym == ',' || t.Sym == ';' }
	switch {
	case standsAlone(a), standsAlone(b):
		return false
	case a.Kind == lex.Punct && b.Kind == lex.Punct:
		return true
	case a.Kind == lex.Punct:
		return a.Sym == '.' && b.Kind == lex.Number
	case b.Kind == lex.Punct:
		return a.Kind == lex.Number && (b.Sym == '.' || b.Sym == '+' || b.Sym == '-' || b.Sym == lex.Inc || b.Sym == lex.Dec)
	}
	return true
}

// escapeInvalidBytes returns a token's spelling as valid UTF-8 with no byte-order
// mark. Those occur only in literals, where an escape has the same value.
func escapeInvalidBytes(spelling string) string {
	var b strings.Builder
	for len(spelling) > 0 {
		r, n := utf8.DecodeRuneInString(spelling)
		if r == '\ufeff' || r == utf8.RuneError && n == 1 {
			for _, c := range []byte(spelling[:n]) {
				b.WriteString(`\` + strconv.FormatUint(uint64(c), 8))
			}
		} else {
			b.WriteString(spelling[:n])
		}
		spelling = spelling[n:]
	}
	return b.String()
}
