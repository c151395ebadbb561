package guard

import (
	"cmp"
	"slices"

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

// rounds holds the values of prover.isExtended, in order of preference. Only the second round
// takes a bound from an id with a shift or from a test for equality, and follows branches.
//
// Bindings and binaries know a guard by its size, so a kernel that has a size must keep it. A new
// kind of guard therefore belongs in the second round, where it cannot change a size from the first.
var rounds = [...]bool{false, true}

// Prove returns the work size for a kernel's binding, or else why there is none.
func (program *Program) Prove(f *clc.Function) (proof *Proof, failure *lex.Error) {
	for _, isExtended := range rounds {
		if proof, failure = program.bestChoice(f, isExtended); proof != nil {
			break
		}
	}
	return proof, failure
}

// bestChoice is one round of [Program.Prove].
//
// Further bounds only make the launch smaller. So they are left out where they would cost the
// proof or its rounding, or would make it depend on a macro that a build may change.
func (program *Program) bestChoice(f *clc.Function, isExtended bool) (best *Proof, failure *lex.Error) {
	for _, c := range choices {
		p := program.newProver(f, program.parser.Body(f), c, isExtended)
		proof, err := p.try()
		failure = cmp.Or(err, p.dependence)
		if failure == nil && !proof.IsDirect() {
			// In doubt, a parameter is still the size that the kernel was written for. What is
			// computed from one might not be.
			failure = p.seen.doubt
		}
		if failure == nil && proof.Loose && p.seen.mayFault {
			failure = lex.Errorf(proof.Pos, "the branches have different bounds, and work-items that pass none of them read memory or divide")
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
	for _, isExtended := range rounds {
		for _, c := range choices {
			var proof *Proof
			if proof, failure = program.newProver(f, tree, c, isExtended).try(); failure == nil {
				proofs = append(proofs, proof)
			}
		}
		if slices.ContainsFunc(proofs, func(p *Proof) bool { return p.Idle }) {
			break // Prove would not go on to the next round either.
		}
	}
	if proofs != nil {
		return proofs, nil
	}
	return nil, failure
}
