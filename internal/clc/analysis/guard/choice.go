package guard

import (
	"cmp"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// choice says which comparisons count as bounds, where an id has several.
type choice uint8

const (
	firstDirect choice = iota // the first that compares a global id with a parameter
	leastOfAll                // all of them, so that the size is the least
	firstOfAny
)

// choices is in order of preference. One bound on each id is enough, and a parameter is the
// best, as nothing can go wrong in computing it.
var choices = [...]choice{firstDirect, leastOfAll, firstOfAny}

// Prove returns the work size for a kernel's binding, or else why there is none.
//
// Further bounds only make the launch smaller. So they are left out where they would cost the
// proof or its rounding, or would make it depend on a macro that a build may change.
func (program *Program) Prove(f *clc.Function) (best *Proof, failure *lex.Error) {
	for _, c := range choices {
		p := program.newProver(f, program.parser.Body(f), c)
		proof, err := p.try()
		failure = cmp.Or(err, p.dependence)
		if failure == nil && !proof.IsDirect() {
			// In doubt, a parameter is still the size that the kernel was written for. What is
			// computed from one might not be.
			failure = p.seen.doubt
		}
		switch {
		case failure != nil, p.seen.mayFault && c != firstOfAny:
		case !proof.UsesMacros:
			return proof, nil
		case best == nil:
			best = proof
		}
	}
	if best != nil {
		return best, nil
	}
	return nil, failure
}

// ProveAll returns each size that [Program.Prove] could choose, and also those that are right
// only for a launch of exactly that size. If there is none, it says why. tree is the body of f.
func (program *Program) ProveAll(f *clc.Function, tree *syntax.Function) (proofs []*Proof, failure *lex.Error) {
	for _, c := range choices {
		var proof *Proof
		if proof, failure = program.newProver(f, tree, c).try(); failure == nil {
			proofs = append(proofs, proof)
		}
	}
	if proofs != nil {
		return proofs, nil
	}
	return nil, failure
}
