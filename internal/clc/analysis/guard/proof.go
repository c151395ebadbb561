package guard

import (
	"fmt"
	"math"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// Proof is a work size that a kernel's body shows.
type Proof struct {
	// Pos is the place of the guard.
	Pos lex.Pos
	// Size holds the work size in each dimension. Only one that is an argument, or a
	// field or lane of one, can be negative.
	Size []launchexpr.Expr
	// Requires lists the conditions under which Size is what the kernel computes. They
	// rule out overflow in its types. Each may rely on those before it.
	Requires []Requirement
	// MaxID holds, for each dimension, the largest id that the guard's variables, casts
	// and comparison all treat correctly.
	MaxID [3]uint64
	// MaxGroupID is set if the kernel computes its ids from the id and size of its
	// group. Its groups must then all be of one size, and have no id above this.
	MaxGroupID uint64
	// Strided reports that Size counts the iterations of a grid-stride loop. Any
	// work size then has the same result, as long as the last index plus that size
	// does not exceed MaxID.
	Strided bool
	// Idle reports that work-items past Size do nothing, up to MaxID. Otherwise they might change
	// the result, as when the kernel calls a weak function, and it must run over exactly its size.
	Idle bool
	// Loose reports that Size is the greatest of the bounds of several branches. A launch may
	// take only some of them, so a smaller size may still do all the work.
	Loose bool
	// UsesMacros reports that the code up to the end of the guard has a conditional, or a macro
	// that a build may change. Only then is another build likely to have another guard.
	UsesMacros bool

	// isExtended reports that only the second of the [rounds] gives the proof.
	isExtended bool
}

// IsDirect reports whether the guard only compares each global id with a parameter, as
// "if (i < n)" does, and uses no macros. Size then holds those parameters, each a [*launchexpr.Arg].
func (p *Proof) IsDirect() bool {
	isComputed := func(e launchexpr.Expr) bool { return !isParameter(e) }
	return !p.isExtended && !p.Strided && !p.UsesMacros && p.MaxGroupID == 0 && len(p.Requires) == 0 &&
		!slices.ContainsFunc(p.Size, isComputed)
}

func isParameter(e launchexpr.Expr) bool {
	arg, ok := e.(*launchexpr.Arg)
	return ok && len(arg.Fields) == 0
}

// Requirement is the condition that X is in a range, which is most often that of a type.
type Requirement struct {
	X launchexpr.Expr
	integer.Range
}

// String returns the condition as //clbindgen:require would have it.
func (r Requirement) String() string {
	text := r.X.Info().Text
	if r.High == math.MaxInt64 {
		return fmt.Sprintf("%s >= %d", text, r.Low)
	}
	return fmt.Sprintf("%s >= %d && %[1]s <= %[3]d", text, r.Low, r.High)
}

func (r Requirement) equals(other Requirement) bool {
	return r.Range == other.Range && sameExpr(r.X, other.X)
}

// proof puts together the bounds that have been found.
func (p *prover) proof() *Proof {
	proof := &Proof{
		Pos: p.token(p.guardStart).Pos, Strided: p.loop != nil, isExtended: p.isExtended,
		Idle:       !p.seen.mayFault && p.seen.doubt == nil && p.dependence == nil,
		UsesMacros: p.seen.usesMacros || !p.parser.Variation.Invariant(p.kernel.Body.From, p.guardEnd),
	}
	for dim, b := range p.bounds[:p.bounds.dimensions()] {
		size, requires := b.size.asWorkSize()
		proof.Size = append(proof.Size, size)
		proof.Requires = union(proof.Requires, requires, Requirement.equals)
		proof.MaxGroupID = leastLimit(proof.MaxGroupID, b.id.groupLimit)
		proof.MaxID[dim] = b.id.limit
		proof.Loose = proof.Loose || b.isLoose
	}
	return proof
}
