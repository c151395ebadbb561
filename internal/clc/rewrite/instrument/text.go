package instrument

import (
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// text is the tokens of a unit, and changes to them.
type text struct {
	*cpp.Unit
	// kept holds the directives before each token.
	kept map[int][]cpp.KeptDirective
	// replacements and insertions are by the index of the first token that they replace,
	// or that they come before.
	replacements map[int]replacement
	insertions   map[int][]string
}

type replacement struct {
	to   int
	text string
	// depth counts it and the replacements that it holds, one inside another.
	depth int
}

// maxDepth limits replacements inside one another, as each copies the text of all within it.
// Compilers refuse about twice as many, for their brackets.
const maxDepth = 64

func newText(u *cpp.Unit) *text {
	t := &text{Unit: u, kept: map[int][]cpp.KeptDirective{}, replacements: map[int]replacement{}, insertions: map[int][]string{}}
	isUsed := make([]bool, len(u.Set.Spellings()))
	for _, token := range u.Tokens {
		isUsed[token.Sym] = true
	}
	for _, d := range u.Kept {
		if d.Pragma != "" || isUsed[d.Macro] {
			t.kept[d.Index] = append(t.kept[d.Index], d)
		}
	}
	return t
}

// Expanded returns the program of a unit without its macros and conditionals. Each token
// stays on its line.
func Expanded(u *cpp.Unit) string { return newText(u).String() }

func (t *text) spelling(index int) string { return t.Set.Spelling(t.Tokens[index].Sym) }

func (t *text) lineOf(pos lex.Pos) int {
	_, line, _ := t.Set.Position(pos)
	return line
}

func (t *text) line(index int) int { return t.lineOf(t.Tokens[index].Pos) }

// replace puts one line in place of a node. That must be after any changes within it,
// which the line should hold if it is to keep them. Past maxDepth it calls lex.Fail.
func (t *text) replace(n syntax.Node, line string) {
	span, depth := n.Tokens(), 1
	for i := span.From; i < span.To; i++ {
		if inner, ok := t.replacements[i]; ok {
			delete(t.replacements, i)
			i, depth = inner.to-1, max(depth, inner.depth+1)
		}
	}
	if depth > maxDepth {
		lex.Fail(t.Tokens[span.From].Pos, "accesses and calls nest deeper than the limit of %d", maxDepth)
	}
	t.replacements[span.From] = replacement{span.To, line, depth}
}

// insert puts one line before the token at an index, after any that is there already.
func (t *text) insert(index int, line string) {
	t.insertions[index] = append(t.insertions[index], line)
}

// original returns some tokens on one line, with no changes.
func (t *text) original(n syntax.Node) string {
	var words []string
	for i := n.Tokens().From; i < n.Tokens().To; i++ {
		words = append(words, t.spelling(i))
	}
	return strings.Join(words, " ")
}

// forMessage is original with the spaces that a person would write, more or less.
func (t *text) forMessage(n syntax.Node) string {
	return strings.NewReplacer(" [ ", "[", " ]", "]", " . ", ".", " -> ", "->", "( ", "(", " )", ")", " ,", ",").Replace(t.original(n))
}

// changed returns the tokens of a node on one line, with the changes so far.
func (t *text) changed(n syntax.Node) string {
	w := writer{text: t, onOneLine: true}
	span := n.Tokens()
	for i := w.writeToken(span.From); i < span.To; i = w.writeToken(i) {
		w.writeBefore(i)
	}
	return w.out.String()
}

// String returns the whole program with its changes.
func (t *text) String() string {
	w := writer{text: t, lineNumber: 1}
	for i := 0; i < len(t.Tokens); i = w.writeToken(i) {
		w.writeBefore(i)
	}
	w.out.WriteString("\n")
	return w.out.String()
}

type writer struct {
	*text
	onOneLine  bool
	out        strings.Builder
	lineNumber int
	// atLineStart is false on the first line, which the prelude shares.
	atLineStart bool
}

func (w *writer) write(s string) {
	w.out.WriteString(s)
	w.out.WriteByte(' ')
	w.atLineStart = false
}

func (w *writer) newLine() {
	w.out.WriteByte('\n')
	w.lineNumber, w.atLineStart = w.lineNumber+1, true
}

func (w *writer) moveTo(pos lex.Pos) {
	if w.onOneLine {
		return
	}
	for line := w.lineOf(pos); w.lineNumber < line; {
		w.newLine()
	}
}

// writeToken writes the token at an index or what replaces it, and returns the next index.
func (w *writer) writeToken(index int) int {
	w.moveTo(w.Tokens[index].Pos)
	if r, ok := w.replacements[index]; ok {
		w.write(r.text)
		return r.to
	}
	w.write(w.spelling(index))
	return index + 1
}

// writeBefore writes the directives and insertions before a token. The standard pragmas
// must start their block, and the others must come right before their loop.
func (w *writer) writeBefore(index int) {
	inserted := strings.Join(w.insertions[index], " ")
	for _, d := range w.kept[index] {
		isStandard := strings.HasPrefix(d.Pragma, "OPENCL ") || strings.HasPrefix(d.Pragma, "STDC ")
		if inserted != "" && !isStandard {
			w.write(inserted)
			inserted = ""
		}
		w.writeDirective(d)
	}
	if inserted != "" {
		w.write(inserted)
	}
}

func (w *writer) writeDirective(d cpp.KeptDirective) {
	w.moveTo(d.Pos)
	switch {
	case d.Pragma != "":
		w.write("_Pragma(" + strconv.Quote(d.Pragma) + ")")
	case !w.onOneLine:
		if !w.atLineStart {
			w.newLine()
		}
		w.write("#undef " + w.Set.Spelling(d.Macro))
		w.newLine()
	}
}
