// Package guard finds a kernel's work size in its body.
//
// A guard is a test such as "if (i >= n) return;" that makes every work-item past a
// bound do nothing. The prover reads a body from the top, tracking what each variable
// holds, until it meets a statement that may have an effect. It then checks that
// the rest of the kernel does not depend on the size of the launch. Where the arms of an if have
// guards of their own, it does that for each, and the size is the greatest.
//
// It reads one text: the generator's, for a binding's signature, or a device's, for its launches.
package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// Program is the program whose kernels are examined.
type Program struct {
	parser       *clc.Parser
	declarations clc.Declarations

	// summaries holds one for each function that has been met, and overloads one for each name
	// whose calls are not resolved. unread lists the functions whose summary is not yet filled.
	summaries map[*syntax.Function]*summary
	overloads map[lex.Sym]*summary
	unread    []*syntax.Function
	// These cache prover.functionMayWriteMemory, describesDevice and namesMacroConstant.
	writesMemory   map[*syntax.Function]bool
	deviceMacros   map[*cpp.Expansion]bool
	macroConstants map[lex.Sym]bool
}

// NewProgram returns the program that a parser has read.
func NewProgram(p *clc.Parser) *Program {
	return &Program{
		parser: p, declarations: clc.Declarations{Parser: p},
		summaries: map[*syntax.Function]*summary{}, overloads: map[lex.Sym]*summary{},
		writesMemory: map[*syntax.Function]bool{}, deviceMacros: map[*cpp.Expansion]bool{}, macroConstants: map[lex.Sym]bool{},
	}
}

// kernel is a kernel's definition.
type kernel struct {
	*syntax.Function
	// declared has what a tree leaves out about its header.
	declared *clc.Function
}

// prover holds the state of the search for one kernel's guard.
type prover struct {
	*Program
	kernel kernel
	choice choice
	// isExtended allows the further kinds of guard, as [rounds] explains.
	isExtended bool

	// values holds the parameters and variables in scope. A name's latest declaration is the one
	// that counts. The only blocks that the prover leaves are arms of an if, which get a copy.
	values map[lex.Sym]value
	// seen is about all that has been read, and seenByGuard about that up to guardEnd.
	seen, seenByGuard observations

	// bounds holds the work-items that may reach the code that is being read. Once the search has
	// ended, it holds those that may do any work.
	bounds region
	// works holds each part of the kernel that may have an effect.
	works []work
	// guardStart is the index of the first comparison that gave a bound, and guardEnd the index
	// after the last, or after the branch that holds it. boundCount counts them.
	guardStart, guardEnd, boundCount int
	// groupVariables holds the variables that depend, at guardEnd, on the size of
	// the groups or of the launch.
	groupVariables map[lex.Sym]bool
	// loop is set if the guard is the condition of a grid-stride loop.
	loop *strideLoop

	// dependence says why the code after the guard may depend on the size of the launch or of
	// its groups.
	dependence *lex.Error
	// nearMiss says why the first test that looked like a guard is none.
	nearMiss *lex.Error

	depth       int // counts against expr.MaxDepth
	branchCount int // counts against maxBranches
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
	// usesMacros reports a function, or a constant in a bound, that has a conditional or a macro
	// that a build may change.
	usesMacros bool
	// doubt is the first other reason why extra work-items might matter, such as a linked object.
	doubt *lex.Error
}

func (program *Program) newProver(f *clc.Function, tree *syntax.Function, c choice, isExtended bool) *prover {
	return &prover{Program: program, kernel: kernel{tree, f}, choice: c, isExtended: isExtended}
}

// try returns the size that the kernel's guard gives, or else why there is none.
func (p *prover) try() (*Proof, *lex.Error) {
	if err := lex.Try(p.findBounds); err != nil {
		return nil, err
	}
	if p.kernel.Weak {
		p.doubt(p.kernel.declared.NameIndex, "a linked object may have another definition of the kernel")
	}
	p.checkShadowing()
	p.dependence = lex.Try(p.checkWork)
	return p.proof(), nil
}

// findBounds fails unless the kernel has a bound for each of its dimensions.
func (p *prover) findBounds() {
	p.declareParams()
	// What ends the search is no failure. The bounds found before it stand.
	stop := lex.Try(func() { p.statements(p.kernel.Body.List, true) })
	p.depth = 0
	if stop != nil || p.works == nil {
		p.addWork(p.kernel.Body.To)
	} else {
		p.endGuard(p.kernel.Body.To) // All the work is in branches, and extra work-items run the rest.
	}
	if p.bounds = p.workingItems(); p.bounds == (region{}) {
		for _, reason := range []*lex.Error{p.nearMiss, stop} {
			if reason != nil {
				panic(reason)
			}
		}
		p.fail(p.kernel.declared.NameIndex, "the kernel has no guard")
	}
	p.checkDimensions()
	p.checkPointers()
	p.checkJumps()
}

func (p *prover) declareParams() {
	p.values = make(map[lex.Sym]value, len(p.kernel.Params))
	for i, param := range p.kernel.Params {
		if param.Type.Kind == syntax.Pointer && param.Type.Space == syntax.Local {
			p.fail(p.kernel.declared.Params[i].From, "the kernel takes local memory")
		}
		v := value{}
		if p.kernel.declared.Params[i].Kind != clc.Enum {
			v = argument(launchexpr.NewArg(i, param.Name), param.Type)
		}
		if param.Index >= 0 {
			p.values[p.sym(param.Index)] = v
		}
	}
}

// checkDimensions fails if a dimension is skipped, or if an id was read that has no bound.
func (p *prover) checkDimensions() {
	dims := p.bounds.dimensions()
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
