package guard

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// polynomial is a sum of terms, each with a coefficient that is not zero. It is never
// changed once it is made.
type polynomial map[term]int64

// term is a product of atoms, in descending order and padded with zeros. The term of
// all zeros is the number 1.
type term [3]atom

// atom is a variable, by the index of the token that declares it.
type atom int

// unknownAtom is any other integer. Two of them need not be equal.
const unknownAtom atom = 1 << 30

// These keep polynomials small, and their coefficients far from overflow.
const (
	maxTerms       = 8
	maxCoefficient = 1 << 24
)

func atomOf(v *syntax.Var) atom { return atom(v.Index) }

func unknownPolynomial() polynomial { return polynomial{term{unknownAtom}: 1} }

func constantPolynomial(n int64) polynomial { return polynomial{term{}: n}.tidy() }

// tidy drops the terms that are zero. It returns the unknown polynomial if p is too large.
func (p polynomial) tidy() polynomial {
	for t, coefficient := range p {
		switch {
		case coefficient < -maxCoefficient || coefficient > maxCoefficient:
			return unknownPolynomial()
		case slices.Contains(t[:], unknownAtom):
			p[t] = 1 // Such terms do not cancel.
		case coefficient == 0:
			delete(p, t)
		}
	}
	if len(p) > maxTerms {
		return unknownPolynomial()
	}
	return p
}

func (p polynomial) plus(q polynomial) polynomial {
	sum := maps.Clone(p)
	for t, coefficient := range q {
		sum[t] += coefficient
	}
	return sum.tidy()
}

func (p polynomial) times(q polynomial) polynomial {
	product := polynomial{}
	for s, a := range p {
		for t, b := range q {
			atoms := slices.Concat(s[:], t[:])
			slices.Sort(atoms)
			slices.Reverse(atoms)
			if atoms[len(t)] != 0 {
				return unknownPolynomial()
			}
			product[term(atoms)] += a * b
		}
	}
	return product.tidy()
}

// onlyAtom returns the variable that p equals, or 0.
func (p polynomial) onlyAtom() atom {
	for t, coefficient := range p {
		if len(p) == 1 && coefficient == 1 && t[1] == 0 && t[0] != unknownAtom {
			return t[0]
		}
	}
	return 0
}
