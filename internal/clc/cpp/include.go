package cpp

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// inclusion is one occasion on which a file is included. A file that is included twice has
// two, which may take different branches.
type inclusion struct {
	src *source
	// expanded is false if a guard or #pragma once made the inclusion do nothing.
	expanded bool
	// includes holds the includes that were obeyed, by directive.
	includes map[int]*inclusion
}

// header is the operand of #include.
type header struct {
	name   string
	angled bool
	next   bool // #include_next
}

// CannotInclude starts the message about an included file that cannot be read.
const CannotInclude = "cannot include"

func (p *preprocessor) include(line int, pos lex.Pos, args []lex.Token, next bool) {
	if p.invoking {
		lex.Fail(pos, "#include cannot stand among the arguments of a macro")
	}
	h := p.headerName(pos, args)
	h.next = next
	if p.current.depth == maxIncludeDepth {
		lex.Fail(pos, "includes nest deeper than the limit of %d; does %.200q include itself?", maxIncludeDepth, h.name)
	}
	src, err := p.files.find(p.current.src, h)
	if err != nil {
		lex.Fail(args[0].Pos, CannotInclude+" %.200q: %v", h.name, err)
	}
	v := &inclusion{src: src}
	if p.current.includes == nil {
		p.current.includes = map[int]*inclusion{}
	}
	p.current.includes[line] = v
	p.readFile(v, pos)
}

// readFile reads a file, unless it is one that is read only once.
func (p *preprocessor) readFile(v *inclusion, pos lex.Pos) {
	src := v.src
	p.countInclude(pos)
	if p.canSkipRepeat(src) {
		return
	}
	p.includedSize += len(src.Text)
	if p.includedSize > lex.MaxTotalSize {
		lex.Fail(pos, "includes add up to more than the limit of %d MiB", lex.MaxTotalSize>>20)
	}
	p.countWork(pos, len(src.Tokens))
	v.expanded, src.wasRead = true, true
	outer := p.current
	p.current = &reader{inclusion: v}
	if outer != nil {
		p.current.depth = outer.depth + 1
	}
	p.inclusions = append(p.inclusions, change[*inclusion]{len(p.Tokens), v})
	p.run()
	p.current = outer
	if outer != nil {
		p.inclusions = append(p.inclusions, change[*inclusion]{len(p.Tokens), outer.inclusion})
	}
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

// canSkipRepeat reports whether a file has been read, and its #pragma once or
// include guard would make reading it again do nothing.
func (p *preprocessor) canSkipRepeat(src *source) bool {
	if !src.wasRead {
		return false
	}
	if src.obeyedOnce {
		return true
	}
	return p.macro(src.guard) != nil && p.ownsGuard(src)
}
