package cpp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// A file that only other devices would read again is copied at most this often,
// and such copies take at most this many bytes in all.
const (
	maxSpareCopies = 16
	maxSpareSize   = 4 << 20
)

// Run says where the lines of a Text come from, from Start up to the next Run.
type Run struct {
	Start int
	File  string
	Line  int
	Check string
}

// Text is source with a map of its lines.
type Text struct {
	Runs  []Run
	buf   strings.Builder
	lines int
}

// From says where the lines that follow come from.
func (t *Text) From(file string, line int, check string) {
	run := Run{t.lines + 1, file, line, check}
	if n := len(t.Runs); n > 0 && t.Runs[n-1].Start == run.Start {
		t.Runs = t.Runs[:n-1]
	}
	if n := len(t.Runs); n > 0 {
		last := t.Runs[n-1]
		if last.File != "" && last.Check == "" {
			last.Line += run.Start - last.Start
		}
		if last.Start = run.Start; last == run {
			return
		}
	}
	t.Runs = append(t.Runs, run)
}

// Add appends text.
func (t *Text) Add(text string) {
	t.buf.WriteString(text)
	t.lines += strings.Count(text, "\n")
}

// String returns the text.
func (t *Text) String() string { return t.buf.String() }

// Marks names macros to define at the start of conditional branches, so that
// later text can tell which way the device went.
type Marks struct {
	// Branches holds the marks of branches that were read.
	Branches map[*Branch][]string
	// Functions holds the marks of every branch that declares or calls a function.
	Functions map[lex.Sym][]string
}

// Relative returns a file's name as the map of a Text gives it.
func (u *Unit) Relative(name string) string { return u.p.files.relative(name) }

// Flatten appends the program to out, with includes inlined in every branch.
func (u *Unit) Flatten(out *Text, marks Marks) {
	f := flattener{
		p: u.p, out: out, words: marks.Functions, branches: map[Branch][]string{},
		ids: map[*source]int{}, copies: map[*source]int{}, have: map[*source]bool{},
	}
	for b, names := range marks.Branches {
		f.branches[*b] = names
	}
	for _, v := range u.roots {
		f.include(v, nil, 0)
	}
}

type flattener struct {
	p        *preprocessor
	out      *Text
	words    map[lex.Sym][]string
	branches map[Branch][]string

	ids       map[*source]int // numbers the files that have #pragma once
	copies    map[*source]int
	spareSize int
	stack     []*source
	// have holds the files that every device has read by this point, and gained
	// lists them so that the end of a branch can take its own back.
	have   map[*source]bool
	gained []*source
	depth  int // of conditionals that a device could decide otherwise
}

func (f *flattener) added(text string) {
	f.out.From("", 0, "")
	f.out.Add(text)
}

func (f *flattener) onceMacro(src *source) string {
	if f.ids[src] == 0 {
		f.ids[src] = len(f.ids) + 1
	}
	return "clbindgen_once_" + strconv.Itoa(f.ids[src])
}

// include writes what stands for one inclusion, made by a line of a file.
func (f *flattener) include(v *visit, from *source, line int) {
	src := v.src
	if !v.read {
		if f.have[src] {
			return
		}
		if !f.mayCopy(src) {
			f.refuse(src, from, line)
			return
		}
	}
	f.copies[src]++
	if src.single() && !f.have[src] {
		f.have[src] = true
		f.gained = append(f.gained, src)
	}
	once := src.hasOnce || src.once
	if once {
		f.added("#ifndef " + f.onceMacro(src) + "\n")
		if !src.hasOnce {
			f.added("#define " + f.onceMacro(src) + "\n")
		}
	}
	f.stack = append(f.stack, src)
	f.file(v)
	f.stack = f.stack[:len(f.stack)-1]
	if once {
		f.added("#endif\n")
	}
}

// mayCopy decides whether to inline a file that this device did not read here.
func (f *flattener) mayCopy(src *source) bool {
	if len(f.stack) > maxIncludeDepth {
		return false
	}
	if f.copies[src] == 0 {
		return true
	}
	// One level of recursion serves a file that includes itself as a template.
	if i := slices.Index(f.stack, src); i >= 0 && slices.Contains(f.stack[i+1:], src) {
		return false
	}
	if f.copies[src] >= maxSpareCopies || f.spareSize+len(src.Text) > maxSpareSize {
		return false
	}
	f.spareSize += len(src.Text)
	return true
}

// refuse fails the build of a device that needs a copy which was left out.
func (f *flattener) refuse(src, from *source, line int) {
	switch {
	case src.guard != 0:
		f.added("#ifndef " + f.p.Set.Name(src.guard) + "\n")
	case src.hasOnce || src.once:
		f.added("#ifndef " + f.onceMacro(src) + "\n")
	default:
		f.added("#if 1\n")
	}
	if from != nil {
		f.out.From(f.p.Relative(from.Name), line, "")
	}
	f.out.Add("#error clbindgen left out this include, which repeats in too many branches\n")
	f.added("#endif\n")
}

// copier writes one copy of a file.
type copier struct {
	*flattener
	src  *source
	name string
	at   int // offset of the first byte not yet written
}

func (f *flattener) file(v *visit) {
	set, src := f.p.Set, v.src
	c := copier{flattener: f, src: src, name: f.p.Relative(src.Name)}
	c.resume()
	if f.depth > 0 {
		c.mark(v, -1)
	}
	var gained []int
	for line := range src.Lines {
		switch word, _, args := src.directive(set, line); word {
		case "if", "ifdef", "ifndef":
			gained = append(gained, len(f.gained))
			if line == 0 && f.p.ownsGuard(src) {
				gained[0] = -1
			} else {
				f.depth++
			}
			c.condition(line, word, args)
			c.mark(v, line)
		case "elif", "elifdef", "elifndef", "else":
			f.takeBack(gained[len(gained)-1])
			c.condition(line, word, args)
			c.mark(v, line)
		case "endif":
			if n := gained[len(gained)-1]; n >= 0 {
				f.takeBack(n)
				f.depth--
			}
			gained = gained[:len(gained)-1]
		case "undef":
			if len(args) > 0 {
				delete(f.have, f.p.guards[args[0].Sym])
			}
		case "line":
			c.replace(line, "")
		case "pragma":
			if isOnce(set, word, args) {
				c.replace(line, "#define "+f.onceMacro(src))
			}
		case "include", "include_next":
			c.inline(v, line)
		}
	}
	c.copyTo(len(src.Text))
	if c.at > 0 && !strings.HasSuffix(f.out.String(), "\n") {
		f.out.Add("\n")
	}
	if tail := strings.TrimRight(strings.TrimSuffix(src.Text, "\n"), " \t"); strings.HasSuffix(tail, `\`) || strings.HasSuffix(tail, "??/") {
		f.added("\n") // The backslash must not join the next file on.
	}
}

func (f *flattener) takeBack(n int) {
	for _, src := range f.gained[n:] {
		delete(f.have, src)
	}
	f.gained = f.gained[:n]
}

// resume maps what follows to the file again.
func (c *copier) resume() {
	line, _ := c.src.LineCol(c.at)
	c.out.From(c.name, line, "")
}

// copyTo writes the file up to an offset, as valid UTF-8. Literals keep their
// bytes, as escapes.
func (c *copier) copyTo(end int) {
	text := c.src.Text[c.at:end]
	if utf8.ValidString(text) && !strings.Contains(text, "\ufeff") {
		c.out.Add(text)
		c.at = end
		return
	}
	for from := c.at; from < end; {
		r, n := utf8.DecodeRuneInString(c.src.Text[from:end])
		if r == '\ufeff' || r == utf8.RuneError && n == 1 {
			c.out.Add(c.src.Text[c.at:from])
			c.at = from + n
			switch {
			case c.src.InLiteral(c.p.Set, from):
				for _, b := range []byte(c.src.Text[from:c.at]) {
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
	c.out.Add(c.src.Text[c.at:end])
	c.at = end
}

// finish writes the file up to the end of a directive's line.
func (c *copier) finish(line int) {
	// The directive opens a branch, so a line follows it.
	c.copyTo(c.src.Offset(c.src.Lines[line].End) + 1)
}

// replace writes one line in place of a directive, and returns its number.
func (c *copier) replace(line int, text string) int {
	l := c.src.Lines[line]
	c.copyTo(c.src.Offset(c.src.Tokens[l.From].Pos))
	number, _ := c.src.LineCol(c.at)
	c.out.Add(text + "\n")
	c.at = min(c.src.Offset(l.End)+1, len(c.src.Text))
	c.resume()
	return number
}

func (c *copier) inline(v *visit, line int) {
	child := v.includes[line]
	if child == nil {
		src := c.src.guesses[line]
		if _, _, args := c.src.directive(c.p.Set, line); src == nil && isLiteralHeader(args) {
			src = c.p.speculate(c.src, line)
		}
		if src == nil {
			c.replace(line, "#error clbindgen could not read this include when it generated the bindings")
			return
		}
		child = &visit{src: src}
	}
	c.include(child, c.src, c.replace(line, ""))
	c.resume()
}

// condition settles __has_include, since a device has no files to look at.
func (c *copier) condition(line int, word string, args []lex.Token) {
	set := c.p.Set
	isQuery := func(t lex.Token) bool { return set.Name(t.Sym) == "__has_include" }
	if !slices.ContainsFunc(args, isQuery) {
		return
	}
	var out []lex.Token
	for i := 0; i < len(args); i++ {
		t := args[i]
		if isQuery(t) && i+2 < len(args) && args[i+1].Sym == '(' {
			end, found := lex.Close(args, i+1), 0
			if lex.Try(func() {
				if c.p.files.exists(c.src, c.p.headerName(t.Pos, args[i+2:end])) {
					found = 1
				}
			}) != nil {
				c.p.unwind()
			}
			t, i = c.p.number(found, t.Pos), end
			t.Flags = lex.Space
		}
		out = append(out, t)
	}
	c.replace(line, fmt.Sprintf("#%s %s", word, strings.ToValidUTF8(c.p.spell(out, false), "?")))
}

// mark defines the marks of the branch that a directive opens, or with -1 those
// of the text outside the file's conditionals.
func (c *copier) mark(v *visit, line int) {
	names := slices.Clone(c.branches[Branch{v, line}])
	if c.depth > 0 && len(c.words) > 0 {
		names = append(names, c.mentioned(line)...)
	}
	if len(names) == 0 {
		return
	}
	if line >= 0 && c.at <= c.src.Offset(c.src.Tokens[c.src.Lines[line].From].Pos) {
		c.finish(line)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.added("#define " + name + "\n")
	}
	c.resume()
}

// mentioned returns the marks of the functions named in a branch, outside inner branches.
func (c *copier) mentioned(line int) []string {
	src := c.src
	var names []string
	seen := map[lex.Sym]bool{}
	look := func(toks []lex.Token) {
		for i := 1; i < len(toks); i++ {
			if name := toks[i-1].Sym; toks[i].Sym == '(' && c.words[name] != nil && !seen[name] {
				seen[name] = true
				names = append(names, c.words[name]...)
			}
		}
	}
	end := len(src.Lines)
	if line >= 0 {
		end = int(src.next[line])
	}
	for line < end {
		from, to := 0, len(src.Tokens)
		if line >= 0 {
			from = int(src.Lines[line].To)
		}
		if line++; line < len(src.Lines) {
			to = int(src.Lines[line].From)
		}
		look(src.Tokens[from:to])
		// A macro may make the name. Text that does not expand alone makes none.
		_ = lex.Try(func() { look(c.p.Expand(src.Tokens[from:min(to, len(src.Tokens)-1)])) })
		for line < end && src.next[line] != 0 {
			line = int(src.next[line])
		}
	}
	return names
}
