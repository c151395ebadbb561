// Package guard finds a kernel's work size in its body.
//
// A guard is a test such as "if (i >= n) return;" that makes every work-item past a
// bound do nothing. The prover reads a body from the top, tracking what each variable
// holds, until it meets a statement that may have an effect. It then checks that
// the bounds that it has found by then hold on every device.
package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// Program is the program whose kernels are examined.
type Program struct {
	Unit *cpp.Unit
	// Match holds, for each bracket, the index of the matching one.
	Match        []int32
	Declarations clc.Declarations
	// Variation is the analysis from variation.New. Strict returns the one from
	// variation.NewStrict, which is made only when it is needed. The second also allows for
	// linked objects, and for macros that declare functions or reshape statements.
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

// choice says which comparisons count as bounds, where an id has several.
type choice uint8

const (
	firstDirect choice = iota // the first that compares a global id with a parameter
	leastOfAll                // all of them, so that the size is the least
	firstOfAny
)

// prover holds the state of the search for one kernel's guard.
type prover struct {
	*Program
	kernel *Kernel
	choice choice
	// strict is the result of Program.Strict.
	strict *variation.Analysis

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
	// asksAboutGroup reports a call such as get_local_id.
	asksAboutGroup bool
	// addressTaken is the index of a private variable whose address is taken, or 0.
	addressTaken int
	// assignedParams holds, by the index of its name, each parameter that is assigned to.
	assignedParams []int
	// doubt is the first reason why extra work-items might matter on another device, or
	// with a linked object.
	doubt *lex.Error
}

// Prove returns the work size that a kernel's guard gives, or else why there is none.
func (program *Program) Prove(k *Kernel) (*Proof, *lex.Error) {
	// One bound on each id is enough, and a parameter is the best, as nothing can go wrong
	// in computing it. Further bounds only make the launch smaller, so they are left out
	// where they would cost the proof or its rounding.
	for _, c := range []choice{firstDirect, leastOfAll} {
		p := program.newProver(k, c)
		if proof, err := p.try(); err == nil && !p.seen.mayFault {
			return proof, nil
		}
	}
	return program.newProver(k, firstOfAny).try()
}

func (program *Program) newProver(k *Kernel, c choice) *prover {
	return &prover{Program: program, kernel: k, choice: c, strict: program.Strict()}
}

func (p *prover) try() (*Proof, *lex.Error) {
	if err := lex.Try(p.prove); err != nil {
		return nil, err
	}
	// In doubt, a parameter is still the size that the kernel was written for. What is
	// computed from one might not be.
	proof := p.proof()
	if doubt := p.seen.doubt; doubt != nil && !proof.IsDirect() {
		return nil, doubt
	}
	return proof, nil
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
	p.seen = p.seenByGuard // What has been read past the guard does not count.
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
		if !p.kernel.Declared[i].IsEnum {
			v = argument(launchexpr.NewArg(i, param.Name), param.Type)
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
		if p.bounds[dim] != nil || p.seen.idsRead[dim] {
			p.fail(p.guardStart, "the guard has no bound for dimension %d", dims)
		}
	}
}

// fail gives up on what is being tried, for a reason found at a token.
func (p *prover) fail(index int, format string, args ...any) {
	lex.Fail(p.token(index).Pos, format, args...)
}

// doubt notes a reason not to round the size up.
func (p *prover) doubt(index int, format string, args ...any) {
	if p.seen.doubt == nil {
		p.seen.doubt = lex.Errorf(p.token(index).Pos, format, args...)
	}
}

// enter counts one level of nesting. The caller defers leave.
func (p *prover) enter(n syntax.Node) {
	if p.depth == expr.MaxDepth {
		p.fail(n.Tokens().From, "nesting is deeper than the limit of %d", expr.MaxDepth)
	}
	p.depth++
}

func (p *prover) leave() { p.depth-- }
