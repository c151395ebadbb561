// Package access finds the reads and writes that a kernel makes to its buffers, images
// and variables, and describes them for package bounds.
//
// It runs the kernel's tree once, with nodes of a graph in place of numbers. It takes
// both sides of each branch, runs each loop's body once for an arbitrary iteration, and
// runs called functions in place. What it cannot follow becomes an Unknown node.
//
// A node is a [bounds.Ref]: an expression in the launch's ids, sizes and arguments, such as
// get_global_id(0) * 4. A condition is a node too, and is evaluated only at the launch. A
// parameter named index is the index of the token at which to report a finding.
package access

import (
	"cmp"
	"slices"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Work is counted in statements and expressions. A kernel may take ownWork, and workPerToken
// for each token of its own body. Beyond that it may take up to maxSharedWork, until the
// program's kernels together have taken allSharedWork. So the time stays linear, even if
// many kernels call one huge function.
const (
	ownWork       = 500
	workPerToken  = 16
	maxSharedWork = 50_000
	allSharedWork = 2_000_000
)

const maxCallDepth = 32

// Result is what is known about the accesses of a kernel.
type Result struct {
	Kernel *bounds.Kernel
	// Objects has an entry for each parameter, and then for each variable.
	Objects []Object
}

// Object is what a kernel does with a parameter or variable.
type Object struct {
	// Reads and Writes say what the kernel may do to its memory.
	Reads, Writes bool
	// Unbounded is nil unless it is memory whose accesses are not limited by ids, arguments
	// and sizes alone.
	Unbounded *Doubt
}

// Doubt says why a parameter is not bounded.
type Doubt struct {
	Index  int // of a token
	Reason string
}

// Analyzer finds the accesses of the kernels of one program.
type Analyzer struct {
	// Position returns the place of a token in the user's files.
	Position func(index int) (file string, line int)
	// Spelling returns the text of a token, or "" past the last one.
	Spelling func(index int) string
	// MayLeave holds the loops that the device's checks can end at any test of their condition.
	MayLeave map[*syntax.Loop]bool
	// Misaligned holds the pointers that an access may go through although they are not aligned, and
	// the alignment that each needs. AlignmentOf returns the alignment of a variable, or of what a
	// kernel's parameter points to. Both may be nil.
	Misaligned  map[syntax.Expr]int
	AlignmentOf func(v *syntax.Var, isKernelParam bool) int
	// Overread lists the parameters of the next kernel for which no read refuses a launch.
	Overread []int

	layouts    map[*syntax.Function]*layout
	assuming   map[*syntax.Function]bool // see assumes
	sharedWork int
}

// machine runs one kernel.
type machine struct {
	*Analyzer
	*graph
	state
	frame  *frame
	kernel *syntax.Function
	// objects holds the kernel's parameters, and then the variables that are followed as
	// memory. Wherever this package says "param", it means an index into it.
	objects []*syntax.Var
	// objectIndex holds the index of each of those variables.
	objectIndex map[*syntax.Var]int

	accesses    []access
	accessIndex map[accessKey]int
	// stored holds the reads that have gone into each place in global memory.
	stored map[storedAt][]int
	loops  []bounds.Loop
	found  []Object // for each of objects
	// assumptions lists what the kernel tells its compiler.
	assumptions []assumption
	// carriedReads counts the stand-ins that loops have made; see carriedVariable.standIn.
	carriedReads int
	workLeft     int
}

// Kernel finds the accesses of a kernel to its objects: its parameters, and then some variables.
func (a *Analyzer) Kernel(f *syntax.Function, variables []*syntax.Var) Result {
	return a.Run(f, variables).Result()
}

// Run is a kernel whose accesses have been found, but not yet judged.
type Run struct {
	machine   *machine
	described *bounds.Kernel
}

// Run is the half of [Analyzer.Kernel] that must take a program's kernels in turn, since they
// share a limit on work.
func (a *Analyzer) Run(f *syntax.Function, variables []*syntax.Var) Run {
	m := &machine{
		Analyzer: a, graph: newGraph(), kernel: f, accessIndex: map[accessKey]int{}, stored: map[storedAt][]int{},
		objects: slices.Concat(f.Params, variables), objectIndex: map[*syntax.Var]int{},
	}
	m.found = make([]Object, len(m.objects))
	for i, v := range variables {
		m.objectIndex[v] = len(f.Params) + i
		if v.Type.Size == 0 {
			m.lose(len(f.Params)+i, v.Index, reasonNoSize)
		}
	}
	shared := min(maxSharedWork, max(allSharedWork-a.sharedWork, 0))
	m.workLeft = ownWork + workPerToken*(f.Body.To-f.Body.From) + shared
	m.path = &path{all: bounds.True}
	args := make([]*value, len(f.Params))
	for i, param := range f.Params {
		args[i] = m.argument(i, 0, param.Type)
	}
	m.run(f, args)
	m.addAssumptions()
	a.sharedWork += max(shared-m.workLeft, 0)
	return Run{m, m.describe()}
}

func (m *machine) describe() *bounds.Kernel {
	k := &bounds.Kernel{Loops: m.loops}
	// A write comes before a read, since it makes the better error.
	slices.SortStableFunc(m.accesses, func(a, b access) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, a := range m.accesses {
		described := a.describe(m.Position)
		if !a.write && a.kind != bounds.Alignment && slices.Contains(m.Overread, a.param) || m.isUnsized(a.param) {
			described.Matters = bounds.False
		}
		k.Accesses = append(k.Accesses, described)
	}
	return k
}

// isUnsized reports whether an object is a variable whose size is not known.
func (m *machine) isUnsized(object int) bool {
	return object >= len(m.kernel.Params) && m.objects[object].Type.Size == 0
}

// Result is the other half. It uses neither the analyzer nor the parser, so another goroutine may
// call it, once, while those are at work.
func (r Run) Result() Result {
	m := r.machine
	k := bounds.NewCopier(m.Nodes, m.definitions).CopyKernel(r.described)
	if len(k.Nodes) > bounds.MaxNodes {
		for _, a := range m.accesses {
			m.doubt(a.param, m.kernel.Body.From, reasonTooLarge)
		}
		k = &bounds.Kernel{Nodes: bounds.NewBuilder().Nodes}
	}
	sizes := make([]int, len(m.objects))
	for v, i := range m.objectIndex {
		sizes[i] = v.Type.Size
	}
	for i, isBounded := range k.Bounded(sizes) {
		// A sampler from the host usually keeps any coordinate inside.
		if a := &m.accesses[i]; !isBounded && !a.hasHostSampler {
			m.doubt(a.param, a.index, m.whyUnknown(a.offset))
		}
	}
	for i, object := range m.found {
		if object.Unbounded != nil {
			k.Unprovable.Add(i)
		}
	}
	return Result{k.Pruned(), m.found}
}

// The reasons for which a parameter is not bounded. An unknown index gives its origin as
// the reason instead.
const (
	reasonVaries     = "another device or option could change the code here"
	reasonUnreadable = "the code here is not understood"
	reasonGoto       = "a goto is not followed"
	reasonTooLarge   = "the kernel is too large to follow"
	reasonStored     = "the pointer is stored in memory or converted to a number"
	reasonPassed     = "the pointer is passed to a function that is not followed"
	reasonNoSize     = "the variable's size is not known"
	reasonPadding    = "some drivers move four halves for vloada_half3 and vstorea_half3"
	reasonMisaligned = "the memory is not aligned for the type that it is used as"
	reasonSwapped    = "a loop moves a pointer from one buffer to another"
)

// doubt records why a parameter is not bounded, unless it has a reason already.
func (m *machine) doubt(param, index int, reason string) {
	if m.found[param].Unbounded == nil {
		m.found[param].Unbounded = &Doubt{index, reason}
	}
}

// lose records that code which is not followed can reach a parameter's memory.
func (m *machine) lose(param, index int, reason string) {
	m.doubt(param, index, reason)
	m.found[param].Reads, m.found[param].Writes = true, true
}

// escape gives up on the parameters that v may point into. Every way to lose track of
// a pointer passes through here, so accesses through unknown pointers can be ignored.
func (m *machine) escape(v *value, index int, reason string) {
	m.eachTarget(v, func(param int) { m.lose(param, index, reason) })
}

// eachTarget visits the objects that v, which may be nil, may point into, if this code can run.
func (m *machine) eachTarget(v *value, visit func(param int)) {
	if v == nil || !m.running() {
		return
	}
	for _, t := range v.targets {
		if t.param >= 0 {
			visit(t.param)
		}
	}
}
