package cpp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// Limits on repeated copies of files that only other devices would read: the
// number of copies of one file, and the bytes of all of them.
const (
	maxExtraCopies = 16
	maxExtraSize   = 4 << 20
)

// Flatten appends the program to out, with includes inlined in every branch, and
// with the changes that edits holds. edits may be nil.
func (u *Unit) Flatten(out *Text, markers Markers, edits *Editor) {
	f := flattener{
		p: u.p, out: out, edits: edits.byInclusion(), functionMarkers: markers.Functions, branchMarkers: map[Branch][]string{},
		onceIDs: map[*source]int{}, copies: map[*source]int{}, alreadyRead: map[*source]bool{},
	}
	for b, names := range markers.Branches {
		f.branchMarkers[*b] = names
	}
	for _, v := range u.roots {
		f.include(v, nil, 0)
	}
}

// flattener writes a program as one text, with its includes inlined.
type flattener struct {
	p               *preprocessor
	out             *Text
	edits           map[*inclusion][]*passage
	functionMarkers map[lex.Sym][]string
	branchMarkers   map[Branch][]string

	onceIDs   map[*source]int // numbers the files that have #pragma once
	copies    map[*source]int
	extraSize int
	stack     []*source
	// alreadyRead holds the include-once files that any device which gets to
	// this point has read. readOrder lists them in the order they were added.
	alreadyRead map[*source]bool
	readOrder   []*source
	cutting     bool // see Editor.Cut
	depth       int  // of conditionals that a device could decide otherwise
}

// addGenerated writes text that comes from no file.
func (f *flattener) addGenerated(text string) {
	f.out.SetOrigin("", 0, "")
	f.out.Add(text)
}

// onceMacro returns the name of the guard macro that replaces a file's #pragma
// once.
func (f *flattener) onceMacro(src *source) string {
	if f.onceIDs[src] == 0 {
		f.onceIDs[src] = len(f.onceIDs) + 1
	}
	return "clbindgen_once_" + strconv.Itoa(f.onceIDs[src])
}

// include writes the text that replaces one #include. from and line locate that
// directive; from is nil for a file that the caller named.
func (f *flattener) include(v *inclusion, from *source, line int) {
	src := v.src
	if !v.expanded {
		if f.alreadyRead[src] {
			return
		}
		if !f.mayCopy(src) {
			f.writeOmitted(src, from, line)
			return
		}
	}
	f.copies[src]++
	if src.includedOnlyOnce() && !f.alreadyRead[src] {
		f.alreadyRead[src] = true
		f.readOrder = append(f.readOrder, src)
	}
	once := src.hasOnce || src.obeyedOnce
	if once {
		f.addGenerated("#ifndef " + f.onceMacro(src) + "\n")
		if !src.hasOnce {
			f.addGenerated("#define " + f.onceMacro(src) + "\n")
		}
	}
	f.stack = append(f.stack, src)
	f.writeFile(v)
	f.stack = f.stack[:len(f.stack)-1]
	if once {
		f.addGenerated("#endif\n")
	}
}

// mayCopy reports whether the limits allow another copy of a file that the
// preprocessor did not read at this point, but that another device might.
func (f *flattener) mayCopy(src *source) bool {
	if len(f.stack) > maxIncludeDepth {
		return false
	}
	if f.copies[src] == 0 {
		return true
	}
	// Allow one level of recursion, for a file that includes itself as a template.
	if i := slices.Index(f.stack, src); i >= 0 && slices.Contains(f.stack[i+1:], src) {
		return false
	}
	if f.copies[src] >= maxExtraCopies || f.extraSize+len(src.Text) > maxExtraSize {
		return false
	}
	f.extraSize += len(src.Text)
	return true
}

// writeOmitted writes an #error in place of a copy that mayCopy refused, so that a
// device which needs the file fails to build.
func (f *flattener) writeOmitted(src, from *source, line int) {
	switch {
	case src.guard != 0:
		f.addGenerated("#ifndef " + f.p.Set.Spelling(src.guard) + "\n")
	case src.hasOnce || src.obeyedOnce:
		f.addGenerated("#ifndef " + f.onceMacro(src) + "\n")
	default:
		f.addGenerated("#if 1\n")
	}
	if from != nil {
		f.out.SetOrigin(f.p.Relative(from.Name), line, "")
	}
	f.out.Add("#error clbindgen left out this include, which repeats in too many branches\n")
	f.addGenerated("#endif\n")
}

// copier writes one copy of a file.
type copier struct {
	*flattener
	src      *source
	name     string
	offset   int        // offset of the first byte not yet written
	passages []*passage // the edited ones that are not yet written, in order
}

// writeFile writes one copy of a file, rewriting the directives that a device could
// not obey.
func (f *flattener) writeFile(v *inclusion) {
	set, src := f.p.Set, v.src
	c := copier{flattener: f, src: src, name: f.p.Relative(src.Name), passages: f.edits[v]}
	c.mapToFile()
	if f.depth > 0 {
		c.defineMarkers(v, -1)
	}
	// For each open conditional, the length of readOrder at its #if, or -1 for
	// the include guard.
	var readsAtIf []int
	for line := range src.Directives {
		switch word, _, args := src.directive(set, line); word {
		case "if", "ifdef", "ifndef":
			readsAtIf = append(readsAtIf, len(f.readOrder))
			if f.p.isGuardCondition(src, line) {
				readsAtIf[0] = -1
			} else {
				f.depth++
			}
			c.resolveHasInclude(line, word, args)
			c.defineMarkers(v, line)
		case "elif", "elifdef", "elifndef", "else":
			f.forgetReadsSince(readsAtIf[len(readsAtIf)-1])
			c.resolveHasInclude(line, word, args)
			c.defineMarkers(v, line)
		case "endif":
			if n := readsAtIf[len(readsAtIf)-1]; n >= 0 {
				f.forgetReadsSince(n)
				f.depth--
			}
			readsAtIf = readsAtIf[:len(readsAtIf)-1]
		case "undef":
			if len(args) > 0 {
				delete(f.alreadyRead, f.p.guards[args[0].Sym])
			}
		case "line":
			c.replaceDirective(line, "")
		case "pragma":
			if isOnce(set, word, args) {
				c.replaceDirective(line, "#define "+f.onceMacro(src))
			}
		case "include", "include_next":
			c.inlineInclude(v, line)
		}
	}
	c.copyTo(len(src.Text))
	if c.offset > 0 && !strings.HasSuffix(f.out.String(), "\n") {
		f.out.Add("\n")
	}
	if endsInBackslash(src.Text) {
		f.addGenerated("\n") // A final backslash must not splice the next file onto this one.
	}
}

// forgetReadsSince takes out of alreadyRead all but the first n files of readOrder.
// It is called at the end of a branch, which a device may have skipped.
func (f *flattener) forgetReadsSince(n int) {
	for _, src := range f.readOrder[n:] {
		delete(f.alreadyRead, src)
	}
	f.readOrder = f.readOrder[:n]
}

// mapToFile maps the output that follows to the current line of the file.
func (c *copier) mapToFile() {
	line, _ := c.src.LineCol(c.offset)
	c.out.SetOrigin(c.name, line, "")
}

// copyTo writes the file up to an offset, with its edits.
func (c *copier) copyTo(end int) {
	for len(c.passages) > 0 && c.passages[0].start < end {
		c.writePassage(c.passages[0])
		c.passages = c.passages[1:]
	}
	c.copyText(end)
}

// copyText writes the file up to an offset, before which no passage starts.
func (c *copier) copyText(end int) {
	if c.cutting {
		c.copyCut(end)
	} else {
		c.copyUnchanged(end)
	}
}

// copyUnchanged copies the file up to an offset, as valid UTF-8. Invalid bytes
// within a literal become escapes, so the literal keeps its value.
func (c *copier) copyUnchanged(end int) {
	text := c.src.Text[c.offset:end]
	if utf8.ValidString(text) && !strings.Contains(text, "\ufeff") {
		c.out.Add(text)
		c.offset = end
		return
	}
	for from := c.offset; from < end; {
		r, n := utf8.DecodeRuneInString(c.src.Text[from:end])
		if r == '\ufeff' || r == utf8.RuneError && n == 1 {
			c.out.Add(c.src.Text[c.offset:from])
			c.offset = from + n
			switch {
			case c.src.InLiteral(c.p.Set, from):
				for _, b := range []byte(c.src.Text[from:c.offset]) {
					c.out.Add(`\` + strconv.FormatUint(uint64(b), 8))
				}
			case n == 1:
				c.out.Add("\ufffd")
			default:
				c.out.Add(" ")
			}
		}
		from += n
	}
	c.out.Add(c.src.Text[c.offset:end])
	c.offset = end
}

// copyDirective copies the file to the end of a directive that opens a branch.
func (c *copier) copyDirective(line int) {
	// The newline is always there, because at least an #endif follows.
	c.copyTo(c.src.Offset(c.src.Directives[line].End) + 1)
}

// replaceDirective writes text in place of a directive, and returns the directive's
// line number.
func (c *copier) replaceDirective(line int, text string) int {
	l := c.src.Directives[line]
	c.copyTo(c.src.Offset(c.src.Tokens[l.From].Pos))
	number, _ := c.src.LineCol(c.offset)
	c.out.Add(text + "\n")
	c.offset = min(c.src.Offset(l.End)+1, len(c.src.Text))
	c.mapToFile()
	return number
}

func (c *copier) inlineInclude(v *inclusion, line int) {
	child := v.includes[line]
	if child == nil {
		src := c.src.skippedIncludes[line]
		if _, _, args := c.src.directive(c.p.Set, line); src == nil && isLiteralHeader(args) {
			src = c.p.resolveSkippedInclude(c.src, line)
		}
		if src == nil {
			c.replaceDirective(line, "#error clbindgen could not read this include when it generated the bindings")
			return
		}
		child = &inclusion{src: src}
	}
	c.include(child, c.src, c.replaceDirective(line, ""))
	c.mapToFile()
}

// resolveHasInclude rewrites a condition with each __has_include replaced by its
// value, because the device has no files to look at.
func (c *copier) resolveHasInclude(line int, word string, args []lex.Token) {
	set := c.p.Set
	isQuery := func(t lex.Token) bool { return set.Spelling(t.Sym) == "__has_include" }
	if !slices.ContainsFunc(args, isQuery) {
		return
	}
	var out []lex.Token
	for i := 0; i < len(args); i++ {
		t := args[i]
		if isQuery(t) && i+2 < len(args) && args[i+1].Sym == '(' {
			end, found := lex.ClosingBracket(args, i+1), 0
			if lex.Try(func() {
				if c.p.files.exists(c.src, c.p.headerName(t.Pos, args[i+2:end])) {
					found = 1
				}
			}) != nil {
				c.p.resetExpansion()
			}
			t, i = c.p.numberToken(found, t.Pos), end
			t.Flags = lex.SpaceBefore
		}
		out = append(out, t)
	}
	c.replaceDirective(line, fmt.Sprintf("#%s %s", word, strings.ToValidUTF8(c.p.spell(out, false), "?")))
}

// endsInBackslash reports whether the last line of a text asks to be continued.
func endsInBackslash(text string) bool {
	tail := strings.TrimRight(strings.TrimSuffix(text, "\n"), " \t")
	return strings.HasSuffix(tail, `\`) || strings.HasSuffix(tail, "??/")
}
