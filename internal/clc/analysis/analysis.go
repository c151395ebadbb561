// Package analysis answers questions about the bodies of kernels: what work size a guard
// gives, where pointers are read and written, how many dimensions a kernel has, and whether
// it recurses. Each answer is its own walk of the trees, in a package below this one.
package analysis

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/access"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
)

// Program is a parsed program, with what has been found out about it so far. Its methods
// are not safe for concurrent use.
type Program struct {
	*clc.Program
	guards   *guard.Program
	analyzer *access.Analyzer
	accesses map[*clc.Kernel]Accesses
}

// New returns the analyses of p. Each runs when it is first asked for.
func New(p *clc.Program) *Program {
	parser := p.Parser
	return &Program{
		Program:  p,
		guards:   guard.NewProgram(parser),
		analyzer: &access.Analyzer{Position: parser.RelativePosition, Spelling: parser.SpellingAt},
		accesses: map[*clc.Kernel]Accesses{},
	}
}
