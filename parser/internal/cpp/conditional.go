package cpp

import (
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// conditional is an #if whose #endif has not been reached.
type conditional struct {
	outer *Branch
	taken bool // a branch has been read
	fixed bool // every device decides it alike so far: "#if 0", or an include guard
	open  bool // an Open event awaits its Close

	place, notes, bodies int // at the #if
}

// conditional obeys a conditional directive, and skips what it turns off. The
// file's conditionals are known to nest properly.
func (p *preprocessor) conditional(line int, word string, pos lex.Pos, args []lex.Token) {
	in := p.in
	if strings.HasPrefix(word, "if") {
		in.conds = append(in.conds, conditional{
			outer: p.branch, fixed: true, place: len(p.Tokens), notes: len(p.Notes), bodies: p.bodies,
		})
	}
	c := &in.conds[len(in.conds)-1]
	for {
		if c.open {
			p.event(Close, nil)
		}
		if word == "endif" {
			p.endConditional(c)
			return
		}
		if !c.taken && !p.universal(word, args) && (line > 0 || !p.ownsGuard(in.src)) {
			c.fixed = false
		}
		if c.open = !c.fixed; c.open {
			p.event(Open, nil)
		}
		if !c.taken && p.test(line, word, pos, args) {
			if c.taken = true; c.open {
				p.setBranch(&Branch{in.visit, line})
			}
			return
		}
		end := int(in.src.next[line])
		if c.open {
			p.skipped(in.src, line+1, end, in.at, in.depth)
		}
		line, in.line = end, end
		word, pos, args = p.takeLine()
	}
}

// universal reports a condition that every OpenCL C compiler decides alike, such
// as those that set a shared header's host code apart.
func (p *preprocessor) universal(word string, args []lex.Token) bool {
	asks := strings.HasSuffix(word, "def")
	for _, t := range args {
		if t.Kind != lex.Ident {
			continue
		}
		name := p.Set.Name(t.Sym)
		known := name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__" || name == "__cplusplus"
		if n := p.Names[t.Sym]; name != "defined" && (!asks || !known || n != nil && n.User) {
			return false
		}
		asks = name == "defined"
	}
	return true
}

func (p *preprocessor) endConditional(c *conditional) {
	if len(p.Tokens) == c.place && p.bodies > c.bodies {
		// A note above a skipped kernel must not fall through to the next one.
		for i := c.notes - 1; i >= p.openNotes && !p.Notes[i].Orphan; i-- {
			p.Notes[i].Orphan = true
		}
	}
	p.setBranch(c.outer)
	p.in.conds = p.in.conds[:len(p.in.conds)-1]
}

// ownsGuard reports whether a file has an include guard that nothing else sets.
func (p *preprocessor) ownsGuard(src *source) bool {
	if src.guard != 0 && p.Names[src.guard] == nil {
		p.guards[src.guard] = src
	}
	return p.guards[src.guard] == src && len(p.name(src.guard).Defs) <= 1
}

func (p *preprocessor) setBranch(b *Branch) {
	if b != p.branch {
		p.branch = b
		p.branches = append(p.branches, change[*Branch]{len(p.Tokens), b})
	}
}

func (p *preprocessor) event(kind EventKind, text []lex.Token) {
	p.Events = append(p.Events, Event{int32(len(p.Tokens)), kind, text})
}

func (p *preprocessor) test(line int, word string, pos lex.Pos, args []lex.Token) bool {
	switch word {
	case "else":
		return true
	case "if", "elif":
		e := &p.conditions
		e.Cursor = expr.Cursor{Toks: p.expandAll(args, true), End: p.in.src.Lines[line].End}
		v := e.Eval()
		if t := e.Peek(0); t.Kind != lex.EOF {
			lex.Fail(t.Pos, "unexpected %s in #%s", p.Set.Quote(t), word)
		}
		return v.Int != 0
	}
	if len(args) == 0 || args[0].Kind != lex.Ident {
		lex.Fail(pos, "#%s needs the name of a macro", word)
	}
	return (p.macro(args[0].Sym) != nil) != strings.HasSuffix(word, "ndef")
}

// query evaluates "defined" or a __has_ operator, and returns any other word as it is.
func (p *preprocessor) query(t lex.Token) lex.Token {
	yes := false
	switch word := p.Set.Name(t.Sym); {
	case word == "defined":
		name := p.next()
		paren := name.Sym == '('
		if paren {
			name = p.next()
		}
		if name.Kind != lex.Ident || paren && p.next().Sym != ')' {
			lex.Fail(t.Pos, `"defined" needs the name of a macro`)
		}
		yes = p.macro(name.Sym) != nil
	case strings.HasPrefix(word, "__has_") && p.macro(t.Sym) != nil && p.macro(t.Sym).builtin && p.parenNext():
		arg := p.arguments(t, &Macro{params: 1})[0].raw
		switch word {
		case "__has_include":
			p.record(t.Pos)
			yes = p.files.exists(p.in.src, p.headerName(t.Pos, arg))
		case "__has_attribute":
			switch strings.Trim(p.spell(arg, false), "_") {
			case "aligned", "packed", "ext_vector_type", "vector_size", "reqd_work_group_size",
				"work_group_size_hint", "vec_type_hint":
				yes = true
			}
		}
	default:
		return t
	}
	if yes {
		return p.number(1, t.Pos)
	}
	return p.number(0, t.Pos)
}

// skipped records the text from token at up to directive end, which this device
// skips but another may read. Directive line is the first in it.
func (p *preprocessor) skipped(src *source, line, end, at, depth int) {
	for ; ; line++ {
		stop := len(src.Tokens) - 1
		if line < len(src.Lines) {
			stop = int(src.Lines[line].From)
		}
		if text := src.Tokens[at:stop]; len(text) > 0 {
			p.event(Skipped, text)
			for _, t := range text {
				if t.Sym == '}' {
					p.bodies++
				}
			}
		}
		if line == end {
			return
		}
		word, pos, args := src.directive(p.Set, line)
		p.record(pos)
		at = int(src.Lines[line].To)
		switch word {
		case "if", "ifdef", "ifndef":
			p.event(Open, nil)
		case "elif", "elifdef", "elifndef", "else":
			p.event(Close, nil)
			p.event(Open, nil)
		case "endif":
			p.event(Close, nil)
		case "define":
			// A malformed definition fails the build of any device that reads it.
			_ = lex.Try(func() { p.noteDefine(p.parseMacro(pos, args), true) })
		case "undef":
			if len(args) > 0 && args[0].Kind == lex.Ident {
				p.noteChange(args[0].Sym, true)
			}
		case "pragma":
			if name := p.pushedName(args); name != 0 {
				p.noteChange(name, true)
			}
		case "include", "include_next":
			p.skippedInclude(src, line, depth)
		}
	}
}

func (p *preprocessor) skippedInclude(from *source, line, depth int) {
	src := p.speculate(from, line)
	switch {
	case src == nil: // The snapshot has an #error here.
	case src.entered && src.single():
	case src.surveyed || depth >= maxIncludeDepth:
		p.event(Repeated, nil)
	default:
		src.surveyed = true
		p.skipped(src, 0, len(src.Lines), 0, depth+1)
	}
}
