package cpp

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// recordSkipped records text that is skipped here but that another device may read,
// with the macros that it defines. The text runs from token at to directive end,
// and line is its first directive. depth is the depth of includes.
func (p *preprocessor) recordSkipped(src *source, line, end, at, depth int) {
	for ; ; line++ {
		stop := len(src.Tokens) - 1
		if line < len(src.Directives) {
			stop = int(src.Directives[line].From)
		}
		if text := src.Tokens[at:stop]; len(text) > 0 {
			p.addEvent(SkippedText, text)
			for _, t := range text {
				if t.Sym == '}' {
					p.skippedBraces++
				}
			}
		}
		if line == end {
			return
		}
		word, pos, args := src.directive(p.Set, line)
		p.countDirective(pos)
		at = int(src.Directives[line].To)
		switch word {
		case "if", "ifdef", "ifndef":
			p.addEvent(BranchStart, nil)
		case "elif", "elifdef", "elifndef", "else":
			p.addEvent(BranchEnd, nil)
			p.addEvent(BranchStart, nil)
		case "endif":
			p.addEvent(BranchEnd, nil)
		case "define":
			// A malformed definition fails the build of any device that reads it.
			_ = lex.Try(func() { p.recordDefinition(p.parseMacro(pos, args), true) })
		case "undef":
			if len(args) > 0 && args[0].Kind == lex.Ident {
				p.recordChange(args[0].Sym, true)
			}
		case "pragma":
			if name := p.pushedName(args); name != 0 {
				p.recordChange(name, true)
			}
		case "include", "include_next":
			p.recordSkippedInclude(src, line, depth)
		}
	}
}

// recordSkippedInclude records the text of a file that a skipped branch includes.
func (p *preprocessor) recordSkippedInclude(from *source, line, depth int) {
	src := p.resolveSkippedInclude(from, line)
	switch {
	case src == nil: // Flatten writes an #error in its place.
	case src.wasRead && src.includedOnlyOnce():
	case src.wasSkipped, depth >= maxIncludeDepth:
		p.addEvent(RepeatedInclude, nil)
	default:
		src.wasSkipped = true
		p.recordSkipped(src, 0, len(src.Directives), 0, depth+1)
	}
}

// resolveSkippedInclude returns the file that a skipped #include would read. It
// returns nil if that is unknown, or the file is missing or malformed. The answer
// for each directive is cached.
func (p *preprocessor) resolveSkippedInclude(from *source, line int) *source {
	src, ok := from.skippedIncludes[line]
	if ok {
		return src
	}
	word, pos, args := from.directive(p.Set, line)
	p.countInclude(pos)
	used := len(p.usedMacros)
	p.invocation++
	err := lex.Try(func() {
		h := p.headerName(pos, args)
		h.next = word == "include_next"
		for _, name := range p.usedMacros[used:] {
			if n := p.history(name); len(n.Defs) > 1 {
				return // The skipped branch may have another definition in force.
			}
		}
		src, _ = p.files.find(from, h)
	})
	if err != nil {
		p.resetExpansion()
	}
	p.usedMacros = p.usedMacros[:used]
	if from.skippedIncludes == nil {
		from.skippedIncludes = map[int]*source{}
	}
	from.skippedIncludes[line] = src
	return src
}
