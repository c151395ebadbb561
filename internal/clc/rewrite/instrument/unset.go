package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// unsetFinder finds the pointer variables that may be read before they are set. It walks a
// function in the order in which that runs, and forgets what was set in code that may not run.
type unsetFinder struct {
	// isSet holds the variables that are surely set here, and log lists them, the oldest first.
	isSet map[*syntax.Var]bool
	log   []*syntax.Var
	// atSwitch is the length that log had at the start of the innermost switch.
	atSwitch int
	hasJumps bool
	found    map[*syntax.Var]bool
}

// pointersReadUnset returns, of the pointers that f declares without a value, those that it may
// read before it sets them. It may hold other variables too.
func pointersReadUnset(f *function) map[*syntax.Var]bool {
	u := &unsetFinder{isSet: map[*syntax.Var]bool{}, hasJumps: f.hasJumps, found: map[*syntax.Var]bool{}}
	u.walk(f.Body)
	return u.found
}

func (u *unsetFinder) walk(n syntax.Node) { syntax.Walk(n, u.walkNode) }

func (u *unsetFinder) walkNode(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Name:
		if isPointer(n.T) && !u.isSet[n.Var] {
			u.found[n.Var] = true
		}
	case *syntax.Assign:
		name, ok := syntax.Unparen(n.X).(*syntax.Name)
		if !ok || n.Op != 0 || !isPointer(n.T) {
			return true
		}
		u.walk(n.Y)
		u.set(name.Var)
	case *syntax.If:
		u.walk(n.Cond)
		u.eitherOf(n.Then, n.Else)
	case *syntax.Conditional:
		u.walk(n.Cond)
		u.eitherOf(n.Then, n.Else)
	case *syntax.Binary:
		if !isLogical(n) {
			return true
		}
		u.walk(n.X)
		u.perhaps(n.Y)
	case *syntax.Loop:
		u.walk(n.Init)
		u.perhaps(n.Cond)
		u.perhaps(n.Body)
		u.perhaps(n.Post)
	case *syntax.Switch:
		u.walk(n.Tag)
		outer := u.atSwitch
		u.atSwitch = len(u.log)
		u.perhaps(n.Body)
		u.atSwitch = outer
	case *syntax.Case:
		u.forgetSince(u.atSwitch)
		return true
	default:
		return true
	}
	return false
}

func (u *unsetFinder) set(v *syntax.Var) {
	if !u.isSet[v] && !u.hasJumps {
		u.isSet[v], u.log = true, append(u.log, v)
	}
}

// perhaps walks code, which may be nil, that may not run. It returns what that code sets.
func (u *unsetFinder) perhaps(n syntax.Node) []*syntax.Var {
	start := len(u.log)
	u.walk(n)
	return u.forgetSince(start)
}

// eitherOf walks two branches, of which one runs.
func (u *unsetFinder) eitherOf(a, b syntax.Node) {
	setByFirst := map[*syntax.Var]bool{}
	for _, v := range u.perhaps(a) {
		setByFirst[v] = true
	}
	for _, v := range u.perhaps(b) {
		if setByFirst[v] {
			u.set(v)
		}
	}
}

// forgetSince returns the variables from an index of u.log on, which no longer count as set.
func (u *unsetFinder) forgetSince(start int) []*syntax.Var {
	start = min(start, len(u.log)) // A case label may have forgotten more.
	forgotten := slices.Clone(u.log[start:])
	for _, v := range forgotten {
		delete(u.isSet, v)
	}
	u.log = u.log[:start]
	return forgotten
}
