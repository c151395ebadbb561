// Package guard finds a kernel's work size in its body.
//
// A guard is a test such as "if (i >= n) return;" that makes every work-item past a
// bound do nothing. The prover reads a body from the top, tracking what each variable
// holds, until it meets a statement that may have an effect. It then checks that
// the bounds that it has found by then hold on every device.
//
// It has two levels. The answers of [Program.Prove] decide the signatures of generated
// functions, so they must never change. [Program.Infer] knows more idioms, and is
// where any new one belongs.
package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// Program is the program whose kernels are examined.
type Program struct {
	Unit *cpp.Unit
	// Match holds, for each bracket, the index of the matching one.
	Match        []int32
	Declarations clc.Declarations
	// Variation is the analysis from variation.New. Strict returns the one from
	// variation.NewStrict, which is made only when it is needed.
	Variation *variation.Analysis
	Strict    func() *variation.Analysis

	// These cache prover.helper and describesDevice.
	helpers      map[*syntax.Function]*helper
	deviceMacros map[*cpp.Expansion]bool
}

// Kernel is a kernel's definition.
type Kernel struct {
	*syntax.Function
	// NameIndex is the index of the token that names it.
	NameIndex int
	// Declared has an entry for each of Params.
	Declared []Param
}

// Param is what a tree leaves out about a parameter.
type Param struct {
	// From is the index of its first token.
	From   int
	IsEnum bool
}

// Bound is analysis.Bound.
type Bound struct {
	Param int
	MaxID uint64
}

// Inference is analysis.Inference, with the index of a token for a position.
type Inference struct {
	Index          int
	Size, Requires []string
	MaxID          [3]uint64
	MaxGroupID     uint64
	Strided        bool
}

// prover holds the state of the search for one kernel's guard.
type prover struct {
	*Program
	kernel *Kernel
	// infers is set for the level of Program.Infer, and merges if that is to take
	// the least of several bounds on one id.
	infers, merges bool
	variation      *variation.Analysis

	// values holds the parameters and variables in scope. The prover never leaves a
	// block, so a name's latest declaration is the one that counts.
	values map[lex.Sym]value
	// seen is about all that has been read, and seenByGuard about that up to guardEnd.
	seen, seenByGuard observations

	bounds [3]*bound // by dimension
	// guardStart is the index of the first comparison that gave a bound, and guardEnd
	// the index after the last. boundCount counts them.
	guardStart, guardEnd, boundCount int
	// groupVariables holds the variables that depend, at guardEnd, on the size of
	// the groups or of the launch.
	groupVariables map[lex.Sym]bool
	// loop is set if the guard is the condition of a grid-stride loop.
	loop *strideLoop

	// guardedStatements lists the statements of the form "if (i < n) statement".
	guardedStatements []guardedStatement
	// conditions lists the conditions read, each with its "return" if it has one.
	conditions []variation.Span
	// assignedParams holds, by the index of its name, each parameter that is assigned to.
	assignedParams []int
	// fixedNames caches isFixedName.
	fixedNames map[lex.Sym]bool
	// nearMiss says why the first test that looked like a guard is none.
	nearMiss *lex.Error

	depth       int // counts against expr.MaxDepth
	helperSteps int // counts against maxHelperSteps
}

// observations is what the prover notes about the code as it reads it.
type observations struct {
	idsRead [3]bool // by dimension
	// testsID reports a condition that depends on an id.
	testsID bool
	// mayFault reports a read of memory or a division that an extra work-item could
	// make with values that no other does.
	mayFault bool
}

// Prove returns the bounds that a kernel's guard sets, in order of dimension, or nil
// if there is no proof.
func (program *Program) Prove(k *Kernel) []Bound {
	p := &prover{Program: program, kernel: k, variation: program.Variation}
	if lex.Try(p.prove) != nil {
		return nil
	}
	mayRoundUp := lex.Try(p.checkRounding) == nil
	var out []Bound
	for _, b := range p.bounds[:p.dimensions()] {
		if !mayRoundUp {
			b.id.limit = 0
		}
		out = append(out, Bound{b.params[0], b.id.limit})
	}
	return out
}

// Infer is like [Program.Prove], but knows more idioms. If there is no proof, the
// error says why.
func (program *Program) Infer(k *Kernel) (*Inference, *lex.Error) {
	p, err := program.infer(k, true)
	// The later bounds on an id only make the launch smaller, so they must not cost
	// the proof or its rounding.
	if p.boundCount > 1 && (err != nil || p.seenByGuard.mayFault) {
		p, err = program.infer(k, false)
	}
	if err != nil {
		return nil, err
	}
	out := &Inference{Index: p.guardStart, Strided: p.loop != nil}
	for dim, b := range p.bounds[:p.dimensions()] {
		out.Size = append(out.Size, b.size.atLeastZero().text)
		out.Requires = union(out.Requires, b.size.requires)
		out.MaxGroupID = leastLimit(out.MaxGroupID, b.id.groupLimit)
		if !p.seenByGuard.mayFault {
			out.MaxID[dim] = b.id.limit
		}
	}
	return out, nil
}

func (program *Program) infer(k *Kernel, merges bool) (*prover, *lex.Error) {
	p := &prover{Program: program, kernel: k, infers: true, merges: merges, variation: program.Strict()}
	return p, lex.Try(func() {
		p.prove()
		p.checkRounding()
	})
}

// prove finds the bounds, and fails unless they give the work size on every device.
func (p *prover) prove() {
	p.declareParams()
	// What ends the search is no failure. The bounds found before it stand.
	stop := lex.Try(func() { p.statements(p.kernel.Body.List, p.kernel.Body.To-1) })
	p.depth = 0
	if p.boundCount == 0 {
		for _, reason := range []*lex.Error{p.nearMiss, stop} {
			if reason != nil {
				panic(reason)
			}
		}
		p.fail(p.kernel.NameIndex, "the kernel has no guard")
	}
	p.checkDimensions()
	p.checkDevices()
}

func (p *prover) declareParams() {
	p.values = make(map[lex.Sym]value, len(p.kernel.Params))
	for i, param := range p.kernel.Params {
		if param.Type.Kind == syntax.Pointer && param.Type.Space == syntax.Local {
			p.fail(p.kernel.Declared[i].From, "the kernel takes local memory")
		}
		v := value{}
		switch {
		case p.kernel.Declared[i].IsEnum:
		case p.infers:
			v = argument(param.Name, i, param.Type)
		case param.Type.Kind == syntax.Integer:
			v = value{kind: parameter, param: i, limit: maxValue(param.Type)}
		}
		if param.Index >= 0 {
			p.values[p.sym(param.Index)] = v
		}
	}
}

// dimensions counts the dimensions that have a bound, from the first.
func (p *prover) dimensions() int {
	dims := 0
	for dims < len(p.bounds) && p.bounds[dims] != nil {
		dims++
	}
	return dims
}

// checkDimensions fails if a dimension is skipped, or if an id was read that has no bound.
func (p *prover) checkDimensions() {
	dims := p.dimensions()
	for dim := dims; dim < len(p.bounds); dim++ {
		if p.bounds[dim] != nil || p.seenByGuard.idsRead[dim] {
			p.fail(p.guardStart, "the guard has no bound for dimension %d", dims)
		}
	}
}

// fail gives up on what is being tried, for a reason found at a token.
func (p *prover) fail(index int, format string, args ...any) {
	lex.Fail(p.token(index).Pos, format, args...)
}

// enter counts one level of nesting. The caller defers leave.
func (p *prover) enter(n syntax.Node) {
	if p.depth == expr.MaxDepth {
		p.fail(n.Tokens().From, "nesting is deeper than the limit of %d", expr.MaxDepth)
	}
	p.depth++
}

func (p *prover) leave() { p.depth-- }
