package loads

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// MayMerge reports whether a compiler might turn two loads from global memory into one, whose address
// is chosen. It is false only for a kernel with no choice between loads: all its accesses lie
// under the same conditions, and none of its loops replaces one loaded value with another.
func MayMerge(kernel *syntax.Function) bool {
	m := &merger{}
	m.read(kernel.Body, kernel.Body, false)
	return m.mayMerge
}

type merger struct {
	// branch is the one that holds the accesses so far, or nil before the first.
	branch   syntax.Node
	mayMerge bool
}

// read goes through n, which lies in a branch: the innermost code that only a condition lets run.
func (m *merger) read(n, branch syntax.Node, inLoop bool) {
	branchOff := func(condition syntax.Expr, branches ...syntax.Node) {
		m.read(condition, branch, inLoop)
		for _, b := range branches {
			m.read(b, b, inLoop)
		}
	}
	syntax.Walk(n, func(n syntax.Node) bool {
		if pointerOf(n) != nil {
			m.mayMerge = m.mayMerge || m.branch != nil && m.branch != branch
			m.branch = branch
		}
		m.mayMerge = m.mayMerge || m.bringsAChoice(n, inLoop)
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
			m.read(n.Init, branch, false)
			for _, part := range []syntax.Node{n.Cond, n.Body, n.Post} {
				m.read(part, branch, true)
			}
		default:
			return true
		}
		return false
	})
}

// bringsAChoice reports a node through which a value or an address may come in two ways.
func (m *merger) bringsAChoice(n syntax.Node, inLoop bool) bool {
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
		return n.Op == 0 && (isGlobalPointer(n) || inLoop && !isUpdate(n))
	}
	return false
}

// isUpdate reports an assignment such as "x = x + y" or "a[i] = a[i - 1] * y", or one of a constant.
func isUpdate(a *syntax.Assign) bool {
	switch syntax.Unparen(a.Y).(type) {
	case *syntax.Binary:
		target := syntax.WholeObject(a.X)
		if pointer := pointerOf(target); pointer != nil {
			target = pointer
		}
		v := syntax.RootVariable(target)
		return v != nil && syntax.Mentions(a.Y, v)
	default:
		return !syntax.NamesAny(a.Y, func(*syntax.Var) bool { return true })
	}
}
