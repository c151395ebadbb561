package loads

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// MayMerge reports whether a compiler might turn a load through a parameter, and another from global
// memory, into one whose address is chosen. It is false only if the kernel makes no choice between loads
// once it has named the parameter: all its accesses lie under the same conditions, and none of its loops
// replaces one loaded value with another.
func MayMerge(kernel *syntax.Function, param *syntax.Var) bool {
	whole := &merger{}
	whole.read(kernel.Body, kernel.Body, nil)
	if !whole.mayMerge {
		return false
	}
	block := guardedBlock(kernel.Body, param)
	first := slices.IndexFunc(block.List, func(s syntax.Stmt) bool { return syntax.Mentions(s, param) })
	if first < 0 || mayLeaveAfterAccess(block.List[:first]) {
		return true
	}
	rest := &merger{branch: block}
	for _, s := range block.List[first:] {
		rest.read(s, block, nil)
	}
	return rest.mayMerge
}

func isAccess(n syntax.Node) bool {
	call, isCall := n.(*syntax.Call)
	return PointerOf(n) != nil || isCall && call.Func != nil
}

// guardedBlock returns the innermost block of an if that holds all of a body's accesses, and all
// its uses of a parameter. That may be the body itself.
func guardedBlock(body *syntax.Block, param *syntax.Var) *syntax.Block {
	matters := func(n syntax.Node) bool { return syntax.Holds(n, isAccess) || syntax.Mentions(n, param) }
	list := slices.DeleteFunc(slices.Clone(body.List), func(s syntax.Stmt) bool { return !matters(s) })
	if len(list) != 1 {
		return body
	}
	if guard, ok := list[0].(*syntax.If); ok && guard.Else == nil && !matters(guard.Cond) {
		if block, ok := guard.Then.(*syntax.Block); ok {
			return guardedBlock(block, param)
		}
	}
	return body
}

// mayLeaveAfterAccess reports a jump that makes some access an alternative to the code that follows.
func mayLeaveAfterAccess(list []syntax.Stmt) bool {
	sawAccess := false
	return slices.ContainsFunc(list, func(s syntax.Stmt) bool {
		sawAccess = sawAccess || syntax.Holds(s, isAccess)
		return syntax.Holds(s, func(n syntax.Node) bool {
			_, isReturn := n.(*syntax.Return)
			_, isGoto := n.(*syntax.Goto)
			return isGoto || isReturn && sawAccess
		})
	})
}

type merger struct {
	// branch is the one that holds the accesses so far, or nil before the first.
	branch   syntax.Node
	mayMerge bool
	// changes holds, for some loops, the result of changedIn.
	changes map[*syntax.Loop]map[*syntax.Var]bool
}

// read goes through n, which lies in a branch: the innermost code that only a condition lets run.
// loop is the innermost one around n, or nil.
func (m *merger) read(n, branch syntax.Node, loop *syntax.Loop) {
	branchOff := func(condition syntax.Expr, branches ...syntax.Node) {
		m.read(condition, branch, loop)
		for _, b := range branches {
			m.read(b, b, loop)
		}
	}
	syntax.Walk(n, func(n syntax.Node) bool {
		if PointerOf(n) != nil {
			m.mayMerge = m.mayMerge || m.branch != nil && m.branch != branch
			m.branch = branch
		}
		m.mayMerge = m.mayMerge || m.bringsAChoice(n, loop)
		switch n := n.(type) {
		case *syntax.If:
			branchOff(n.Cond, n.Then, n.Else)
		case *syntax.Conditional:
			branchOff(n.Cond, n.Then, n.Else)
		case *syntax.Binary:
			if n.Op != lex.AndAnd && n.Op != lex.OrOr {
				return true
			}
			branchOff(n.X, n.Y)
		case *syntax.Loop:
			m.read(n.Init, branch, nil)
			for _, part := range []syntax.Node{n.Cond, n.Body, n.Post} {
				m.read(part, branch, n)
			}
		default:
			return true
		}
		return false
	})
}

// bringsAChoice reports a node through which a value or an address may come in two ways.
func (m *merger) bringsAChoice(n syntax.Node, loop *syntax.Loop) bool {
	switch n := n.(type) {
	case *syntax.Switch, *syntax.Goto:
		return true
	case *syntax.Return, *syntax.Break, *syntax.Continue:
		return m.branch != nil
	case *syntax.Call: // It may choose between its arguments, as select does.
		return n.Func != nil || n.Name == "select" || n.Name == "bitselect"
	case *syntax.Conditional:
		return m.branch != nil || isGlobalPointer(n)
	case *syntax.If: // It may assign what was loaded before.
		return m.branch != nil
	case *syntax.Assign:
		return n.Op == 0 && (isGlobalPointer(n) || loop != nil && !isUpdate(n) && !m.moves(n.X, loop))
	}
	return false
}

// moves reports an object in global memory that is another in each round of a loop.
func (m *merger) moves(object syntax.Expr, loop *syntax.Loop) bool {
	if m.changes == nil {
		m.changes = map[*syntax.Loop]map[*syntax.Var]bool{}
	}
	if m.changes[loop] == nil {
		m.changes[loop] = changedIn(loop)
	}
	return PointerOf(syntax.WholeObject(object)) != nil && syntax.NamesAny(object, func(v *syntax.Var) bool { return m.changes[loop][v] })
}

// isUpdate reports an assignment such as "x = x + y" or "a[i] = a[i - 1] * y", or one of a constant.
func isUpdate(a *syntax.Assign) bool {
	switch syntax.Unparen(a.Y).(type) {
	case *syntax.Binary:
		target := syntax.WholeObject(a.X)
		if pointer := PointerOf(target); pointer != nil {
			target = pointer
		}
		v := syntax.RootVariable(target)
		return v != nil && syntax.Mentions(a.Y, v)
	default:
		return !syntax.NamesAny(a.Y, func(*syntax.Var) bool { return true })
	}
}
