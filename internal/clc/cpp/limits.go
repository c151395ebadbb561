package cpp

import "github.com/clbindgen/clbindgen/internal/clc/lex"

const (
	maxIncludeDepth = 200
	maxIncludes     = 1 << 16
	maxNesting      = 256      // of conditionals, and of macro calls in arguments
	maxWork         = 16 << 20 // tokens read or produced, in all
	maxMadeText     = 16 << 20 // bytes made by # and ##
	maxDirectives   = 1 << 20  // directives read, with those in skipped text
)

// countWork counts tokens against the limit on work.
func (p *preprocessor) countWork(pos lex.Pos, tokens int) {
	p.work += tokens
	if p.work > maxWork {
		lex.Fail(pos, "macro expansion handles more than the limit of %d tokens", maxWork)
	}
}

// countDirective counts one directive or annotation against the limit on them.
func (p *preprocessor) countDirective(pos lex.Pos) {
	p.directives++
	if p.directives > maxDirectives {
		lex.Fail(pos, "the program reads more than the limit of %d directives", maxDirectives)
	}
}

// countMadeText counts the bytes of new spellings against the limit on them.
func (p *preprocessor) countMadeText(pos lex.Pos, bytes int) {
	p.madeText += bytes
	if p.madeText > maxMadeText {
		lex.Fail(pos, "macros make more than the limit of %d MiB of new text", maxMadeText>>20)
	}
}

// countInclude counts one include, obeyed or skipped, against the limit on them.
func (p *preprocessor) countInclude(pos lex.Pos) {
	p.includes++
	if p.includes > maxIncludes {
		lex.Fail(pos, "the program has more than the limit of %d includes", maxIncludes)
	}
}
