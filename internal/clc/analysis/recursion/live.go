package recursion

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// step is a call of one of the program's functions, or else a write through a pointer.
type step struct {
	call      *syntax.Call
	knownArgs uint64 // as in instance
	// at is the index of its first token. What lies from there to blockEnd can run after it.
	at, blockEnd int
}

// liveWalker lists the steps of a function that folding constants cannot remove. It
// computes no constant, so it passes over both branches of a condition that may be one.
type liveWalker struct {
	function *syntax.Function
	// unknown holds the variables whose values the compiler cannot know.
	unknown  map[*syntax.Var]bool
	blockEnd int
	steps    []step
}

func liveSteps(in instance) []step {
	if in.function.Body == nil {
		return nil
	}
	w := &liveWalker{function: in.function, unknown: map[*syntax.Var]bool{}}
	for i, param := range in.function.Params {
		w.unknown[param] = i < 64 && in.known&(1<<i) == 0
	}
	w.branch(in.function.Body)
	return w.steps
}

// branch walks code that is not followed by whatever comes after it in the source. It
// reports whether the code may always end in a jump.
func (w *liveWalker) branch(n syntax.Node) (jumps bool) {
	if n == nil {
		return false
	}
	outer := w.blockEnd
	w.blockEnd = n.Tokens().To
	defer func() { w.blockEnd = outer }()
	if x, ok := n.(syntax.Expr); ok {
		w.expr(x)
		return false
	}
	return w.statement(n)
}

// statement reports whether what follows s may be dead.
func (w *liveWalker) statement(s syntax.Node) (jumps bool) {
	switch s := s.(type) {
	case *syntax.Block:
		for _, inner := range s.List {
			if w.statement(inner) {
				return true
			}
		}
	case *syntax.Decl:
		for _, v := range s.Vars {
			w.expr(v.Init)
			w.unknown[v.Var] = w.isUnknown(v.Init)
		}
	case *syntax.ExprStmt:
		w.expr(s.X)
	case *syntax.If:
		if w.expr(s.Cond); !w.isUnknown(s.Cond) {
			return hasJump(s)
		}
		thenJumps, elseJumps := w.branch(s.Then), w.branch(s.Else)
		return thenJumps && elseJumps
	case *syntax.Loop:
		w.statement(s.Init)
		if w.expr(s.Cond); !w.isEntered(s) {
			return hasJump(s)
		}
		w.branch(s.Body)
	case *syntax.Switch:
		if w.expr(s.Tag); !w.isUnknown(s.Tag) {
			return hasJump(s)
		}
		w.cases(s.Body)
	case *syntax.Case:
		return w.statement(s.Body)
	case *syntax.Labeled:
		return w.statement(s.Body)
	case *syntax.Return:
		w.branch(s.Value)
		return true
	case *syntax.Break, *syntax.Continue, *syntax.Goto, *syntax.BadStmt:
		return true
	}
	return false
}

// cases walks the body of a switch.
func (w *liveWalker) cases(body syntax.Stmt) {
	block, ok := body.(*syntax.Block)
	if !ok {
		return
	}
	dead := true
	for _, s := range block.List {
		if _, isCase := s.(*syntax.Case); isCase || !dead {
			dead = w.branch(s)
		}
	}
}

// isEntered reports whether no compiler can find that a loop never runs.
func (w *liveWalker) isEntered(loop *syntax.Loop) bool {
	if loop.Cond == nil || loop.TestsLast || w.isUnknown(loop.Cond) {
		return true
	}
	limit := bare(loop.Cond)
	if test, ok := limit.(*syntax.Binary); ok && test.Op == '<' && startsAtZero(loop) {
		limit = bare(test.Y)
	}
	number, ok := limit.(*syntax.Const)
	return ok && number.Int > 0
}

func startsAtZero(loop *syntax.Loop) bool {
	decl, ok := loop.Init.(*syntax.Decl)
	return ok && len(decl.Vars) == 1 && isZero(decl.Vars[0].Init)
}

func (w *liveWalker) expr(x syntax.Expr) {
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Conditional:
			if w.expr(n.Cond); w.isUnknown(n.Cond) {
				w.branch(n.Then)
				w.branch(n.Else)
			}
		case *syntax.Binary:
			if n.Op != lex.AndAnd && n.Op != lex.OrOr {
				return true
			}
			if w.expr(n.X); w.isUnknown(n.X) {
				w.branch(n.Y)
			}
		case *syntax.Assign:
			w.expr(n.X)
			w.expr(n.Y)
			w.assign(n)
		case *syntax.Call:
			w.call(n)
		case *syntax.StmtExpr:
			w.branch(n.Body)
		default:
			return true
		}
		return false
	})
}

func (w *liveWalker) assign(a *syntax.Assign) {
	var pointer syntax.Expr
	switch target := syntax.Unparen(a.X).(type) {
	case *syntax.Name:
		w.unknown[target.Var] = w.isUnknown(a.Y) || a.Op != 0 && w.unknown[target.Var]
	case *syntax.Index:
		pointer = target.X
	case *syntax.Deref:
		pointer = target.X
	}
	if pointer != nil && pointer.Type().Kind == syntax.Pointer && pointer.Type().Space != syntax.Private {
		w.add(step{}, a)
	}
}

func (w *liveWalker) call(call *syntax.Call) {
	s := step{call: call}
	for i, arg := range call.Args {
		if w.expr(arg); i < 64 && !w.isUnknown(arg) {
			s.knownArgs |= 1 << i
		}
	}
	if call.Func != nil {
		w.add(s, call)
	}
}

func (w *liveWalker) add(s step, x syntax.Expr) {
	if x.Tokens().To <= w.function.Varies {
		s.at, s.blockEnd = x.Tokens().From, w.blockEnd
		w.steps = append(w.steps, s)
	}
}

// isUnknown reports whether the value of x, which may be nil, is surely no constant.
func (w *liveWalker) isUnknown(x syntax.Expr) (unknown bool) {
	syntax.Walk(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			unknown = unknown || w.unknown[n.Var]
		case *syntax.Call:
			unknown = unknown || n.IsBuiltin && strings.HasPrefix(n.Name, "get_")
		case *syntax.Conditional:
			unknown = unknown || w.isUnknown(n.Cond)
			return false
		case *syntax.Binary:
			if n.Op == lex.AndAnd || n.Op == lex.OrOr { // either side may decide
				unknown = unknown || w.isUnknown(n.X) && w.isUnknown(n.Y)
				return false
			}
			return n.Op != '*' && n.Op != '&' || !isZero(n.X) && !isZero(n.Y)
		}
		return !unknown
	})
	return unknown
}

// hasJump reports whether s has a statement that may leave it, other than a break
// from a loop or switch.
func hasJump(s syntax.Stmt) (found bool) {
	_, isIf := s.(*syntax.If)
	syntax.Walk(s, func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Return, *syntax.Goto, *syntax.Continue, *syntax.BadStmt:
			found = true
		case *syntax.Break:
			found = found || isIf
		}
		return !found
	})
	return found
}

// bare returns x without parentheses and casts.
func bare(x syntax.Expr) syntax.Expr {
	for {
		cast, ok := syntax.Unparen(x).(*syntax.Cast)
		if !ok {
			return syntax.Unparen(x)
		}
		x = cast.X
	}
}

func isZero(x syntax.Expr) bool {
	number, ok := bare(x).(*syntax.Const)
	return ok && number.Int == 0 && number.Float == 0
}
