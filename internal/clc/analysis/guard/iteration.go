package guard

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// maxCallDepth limits the chain of calls that is followed from a grid-stride loop.
const maxCallDepth = 32

// iteration checks that the iterations of a grid-stride loop do the same whichever
// work-item runs them, and whichever others it has run before.
type iteration struct {
	*prover
	loop *strideLoop
	// used holds the variables that have been named so far. scratch holds those from
	// before the loop that each iteration sets before it uses them.
	used, scratch map[*syntax.Var]bool
	buffers       *bufferUses
}

func (p *prover) checkIterations(loop *strideLoop) {
	it := &iteration{prover: p, loop: loop, used: map[*syntax.Var]bool{}, scratch: map[*syntax.Var]bool{}}
	it.buffers = p.newBufferUses(loop)
	it.walk(loop.Cond, 0, 0)
	it.walk(loop.step.Y, 0, 0)
	for _, s := range loop.statements {
		it.noteScratch(s)
		it.walk(s, 0, 0)
	}
	it.buffers.check()
}

// noteScratch looks at a statement that every iteration runs before it goes further.
func (it *iteration) noteScratch(s syntax.Stmt) {
	if inner, ok := s.(*syntax.Loop); ok {
		s = inner.Init
	}
	statement, ok := s.(*syntax.ExprStmt)
	if !ok {
		return
	}
	a, ok := statement.X.(*syntax.Assign)
	if !ok || a.Op != 0 {
		return
	}
	if v := it.variableOf(a.X); v != nil && !it.used[v] && !syntax.Mentions(a.Y, v) {
		it.scratch[v] = true
	}
}

// walk checks a part of the loop that is within so many inner loops and switches.
func (it *iteration) walk(root syntax.Node, loops, switches int) {
	syntax.Walk(root, func(n syntax.Node) bool {
		at := n.Tokens().From
		switch n := n.(type) {
		case *syntax.Loop:
			// Compilers disagree about a break in a loop's header, so it counts as outside.
			for _, part := range []syntax.Node{n.Init, n.Cond, n.Post} {
				it.walk(part, loops, switches)
			}
			it.walk(n.Body, loops+1, switches)
			return false
		case *syntax.Switch:
			it.walk(n.Tag, loops, switches)
			it.walk(n.Body, loops, switches+1)
			return false
		case *syntax.Return, *syntax.Goto:
			it.fail(at, "this may leave the grid-stride loop")
		case *syntax.Break:
			if loops+switches == 0 {
				it.fail(at, "this may leave the grid-stride loop")
			}
		case *syntax.Continue:
			if loops == 0 && it.loop.Post == nil {
				it.fail(at, "this skips the step of the grid-stride loop")
			}
		case *syntax.Name:
			it.used[n.Var] = true
		default:
			it.checkWrite(n)
		}
		return true
	})
}

// checkWrite fails if n may change something that another iteration sees.
func (it *iteration) checkWrite(n syntax.Node) {
	at := n.Tokens().From
	target, isWrite := syntax.ExposedObject(n)
	switch {
	case target != nil && syntax.SpaceOf(target) == syntax.Private:
		if v := syntax.RootVariable(target); v != nil && v.Index < it.loop.work.From && !it.scratch[v] {
			it.fail(at, "%s may carry a value from one iteration to the next", v.Name)
		}
	case target != nil && isWrite:
		it.buffers.noteWrite(target)
	case isVectorStore(n):
		it.buffers.noteWrite(n)
	case it.mayWriteMemory(n, 0):
		it.fail(at, "this may write to memory that other iterations use")
	}
}

func isVectorStore(n syntax.Node) bool {
	call, ok := n.(*syntax.Call)
	return ok && builtin.Called(call).Is(builtin.VectorAccess) && len(call.Args) == 3 && !isPrivatePointer(call.Args[2])
}

func isPrivatePointer(x syntax.Expr) bool { return isPointer(x) && x.Type().Space == syntax.Private }

// mayWriteMemory reports whether n, apart from its children, may write to memory
// that is not private, other than atomically. depth counts the calls that lead to it.
func (p *prover) mayWriteMemory(n syntax.Node, depth int) bool {
	if target, isWrite := syntax.ExposedObject(n); target != nil {
		return isWrite && syntax.SpaceOf(target) != syntax.Private
	}
	switch n := n.(type) {
	case *syntax.BadStmt, *syntax.BadExpr:
		return true
	case *syntax.Cast:
		// From OpenCL C 2.0, a pointer with no address space may point to any.
		_, isConstant := syntax.Unparen(n.X).(*syntax.Const)
		return isPrivatePointer(n) && !isPrivatePointer(n.X) && !isConstant
	case *syntax.Call:
		if n.Func != nil {
			return p.functionMayWriteMemory(n.Func, depth+1)
		}
		f := builtin.Called(n)
		if !n.IsBuiltin || f.Is(builtin.ImageWrite) {
			return true
		}
		for _, arg := range n.Args {
			if isPointer(arg) && !isPrivatePointer(arg) {
				isLoad := f.Is(builtin.VectorAccess) && f.ReadsThrough(1)
				return !isLoad && !f.Is(builtin.Atomic|builtin.Prefetch|builtin.Prints)
			}
		}
	}
	return false
}

func (p *prover) functionMayWriteMemory(f *syntax.Function, depth int) bool {
	if writes, known := p.writesMemory[f]; known || depth > maxCallDepth {
		return writes || !known
	}
	p.writesMemory[f] = true // the verdict if it calls itself
	writes := f.Weak
	syntax.Walk(f.Body, func(n syntax.Node) bool {
		writes = writes || p.mayWriteMemory(n, depth)
		return !writes
	})
	p.writesMemory[f] = writes
	return writes
}
