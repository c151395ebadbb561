package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// isEquality reports whether x lets a work-item continue only if its operands are equal.
func isEquality(x *syntax.Binary, continuesIfTrue bool) bool {
	return x.Op == lex.Equal && continuesIfTrue || x.Op == lex.NotEqual && !continuesIfTrue
}

// requireEqual reads a test that lets a work-item continue only if a equals b. If one of them is
// an id, the other is the last that may pass: "i == 0" has the size 1.
func (p *prover) requireEqual(test syntax.Expr, a, b value) {
	if a.kind != globalID {
		a, b = b, a
	}
	if !p.addBound(test, p.boundOf(a, b, true)) {
		p.otherTest(test, a.dependsOn|b.dependsOn)
	}
}
