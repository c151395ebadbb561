package cpp

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

// visit is one inclusion of a file.
type visit struct {
	src *source
	// read is false if a guard or #pragma once made the inclusion do nothing.
	read bool
	// includes holds the includes that were obeyed, by directive.
	includes map[int]*visit
}

// header is the operand of #include.
type header struct {
	name   string
	angled bool
	next   bool // #include_next
}

func (p *preprocessor) include(line int, pos lex.Pos, args []lex.Token, next bool) {
	if p.invoking {
		lex.Fail(pos, "#include cannot stand among the arguments of a macro")
	}
	h := p.headerName(pos, args)
	h.next = next
	if p.in.depth == maxIncludeDepth {
		lex.Fail(pos, "includes nest deeper than the limit of %d; does %.200q include itself?", maxIncludeDepth, h.name)
	}
	src, err := p.files.find(p.in.src, h)
	if err != nil {
		lex.Fail(args[0].Pos, "cannot include %.200q: %v", h.name, err)
	}
	v := &visit{src: src}
	if p.in.includes == nil {
		p.in.includes = map[int]*visit{}
	}
	p.in.includes[line] = v
	p.enter(v, pos)
}

// countInclude counts one include, obeyed or skipped, against the limit on them.
func (p *preprocessor) countInclude(pos lex.Pos) {
	if p.includes++; p.includes > maxIncludes {
		lex.Fail(pos, "the program has more than the limit of %d includes", maxIncludes)
	}
}

// enter reads a file, unless it is one that is read only once.
func (p *preprocessor) enter(v *visit, pos lex.Pos) {
	src := v.src
	p.countInclude(pos)
	if src.entered && (src.once || p.macro(src.guard) != nil && p.ownsGuard(src)) {
		return
	}
	if p.includedSize += len(src.Text); p.includedSize > lex.MaxTotalSize {
		lex.Fail(pos, "includes add up to more than the limit of %d MiB", lex.MaxTotalSize>>20)
	}
	p.charge(pos, len(src.Tokens))
	v.read, src.entered = true, true
	outer := p.in
	p.in = &reader{visit: v}
	if outer != nil {
		p.in.depth = outer.depth + 1
	}
	p.run()
	p.in = outer
}

func isLiteralHeader(args []lex.Token) bool {
	return len(args) > 0 && (args[0].Kind == lex.String || args[0].Kind == lex.Header || args[0].Sym == '<')
}

func (p *preprocessor) headerName(pos lex.Pos, args []lex.Token) header {
	if !isLiteralHeader(args) {
		args = p.expandAll(args, false)
	}
	text := ""
	if isLiteralHeader(args) {
		end := 0
		if args[0].Sym == '<' {
			end = slices.IndexFunc(args, func(t lex.Token) bool { return t.Sym == '>' })
		}
		text = p.spell(args[:end+1], false)
	}
	if len(text) < 3 {
		lex.Fail(pos, `#include needs "file" or <file>`)
	}
	return header{name: strings.ReplaceAll(text[1:len(text)-1], `\`, "/"), angled: text[0] == '<'}
}

// speculate returns the file that a skipped #include would read, or nil if that
// cannot be told or the file is unusable. The first answer for a directive stands.
func (p *preprocessor) speculate(from *source, line int) *source {
	src, ok := from.guesses[line]
	if ok {
		return src
	}
	word, pos, args := from.directive(p.Set, line)
	p.countInclude(pos)
	used := len(p.used)
	p.invocation++
	err := lex.Try(func() {
		h := p.headerName(pos, args)
		h.next = word == "include_next"
		for _, name := range p.used[used:] {
			if n := p.name(name); len(n.Defs) > 1 {
				return // The skipped branch may have another definition in force.
			}
		}
		src, _ = p.files.find(from, h)
	})
	if err != nil {
		p.unwind()
	}
	p.used = p.used[:used]
	if from.guesses == nil {
		from.guesses = map[int]*source{}
	}
	from.guesses[line] = src
	return src
}
