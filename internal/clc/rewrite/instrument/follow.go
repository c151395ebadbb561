package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/integer"
)

// follower adds one function after another to the graph of pointers, and finds their gaps.
type follower struct {
	*Survey
	f *function
	// accessed and escaped list the nodes from which those marks will spread.
	accessed, escaped []*pointer
	// uses lists the places that need a pointer to be aligned.
	uses []alignedUse
	// narrowings lists the casts that noteNarrowing has kept.
	narrowings []alignedUse
	// mayBeUnset holds the pointer variables of f that may be read before they are set.
	mayBeUnset map[*syntax.Var]bool
	known      knownValues
}

// value is a pointer at one place in the code.
type value struct {
	*pointer
	// room is the number of bytes, from where it points, that surely lie inside its object.
	room int
	// skew is that of what has been added to it since it left its node.
	skew skew
}

// leadTo records that v can become the value of a node, which may be nil.
func (v value) leadTo(other *pointer) {
	if other != nil {
		v.pointer.leadTo(other)
		other.skew |= v.skew
	}
}

func (w *follower) followFunction(f *function) {
	w.f, w.mayBeUnset, w.known = f, nil, knownValues{}
	if f.cannotBeCopied() {
		w.addGap(f, f.Body, "kernel %s has a static variable, and another kernel calls it", f.Name)
	}
	for _, param := range f.Params {
		if p := f.pointers[param]; p != nil {
			w.known.learn(param, knowledge{room: p.room})
		}
	}
	w.walk(f.Body)
}

// walk follows a statement, or an expression whose value goes to no node. n may be nil.
func (w *follower) walk(n syntax.Node) { syntax.Walk(n, w.walkNode) }

// walkNode reports whether the children of n are still to be followed.
func (w *follower) walkNode(n syntax.Node) bool {
	if w.f.isTooDeep(n) {
		w.unread(n, "accesses and calls nest deeper than the limit of %d", maxDepth)
		return false
	}
	if x, ok := n.(syntax.Expr); ok {
		if isPointer(x.Type()) {
			w.escape(x, w.follow(x))
			return false
		}
		return w.walkExpression(x)
	}
	switch n := n.(type) {
	case *syntax.Decl:
		for _, v := range n.Vars {
			w.declare(v)
		}
	case *syntax.ExprStmt:
		w.discard(n.X)
	case *syntax.Return:
		if n.Value == nil || w.f.result == nil {
			return true
		}
		w.follow(n.Value).leadTo(w.f.result)
	case *syntax.Loop:
		w.loop(n)
	case *syntax.Switch:
		w.walk(n.Tag)
		w.known.inSwitch(func() { w.walk(n.Body) })
	case *syntax.Case:
		w.known.atCase()
		return true
	case *syntax.BadStmt:
		w.unread(n, "the statement is not understood: %s", n.Reason)
	default:
		return true
	}
	return false
}

// walkExpression follows what x does, apart from giving a pointer. It reports whether the
// children of x are still to be followed.
func (w *follower) walkExpression(x syntax.Expr) bool {
	switch x := x.(type) {
	case *syntax.Deref, *syntax.Index, *syntax.Member, *syntax.Swizzle:
		w.access(x)
	case *syntax.Unary:
		w.discard(x.X)
	case *syntax.Binary:
		if !isPointer(x.X.Type()) && !isPointer(x.Y.Type()) {
			return true
		}
		w.discard(x.X)
		w.discard(x.Y)
	case *syntax.Call:
		w.call(x)
	case *syntax.BadExpr:
		if w.mayReachMemory(x) {
			w.unread(x, "the expression is not understood")
		} else if x.To-x.From > 1 { // One token is a name that only the driver knows.
			w.f.hasUnreadCode = true
		}
	default:
		return true
	}
	return false
}

// mayReachMemory reports whether an expression that is not understood might follow a pointer, have
// a subscript, or call a function. The lanes of a vendor's own vector type do none of these.
func (w *follower) mayReachMemory(x *syntax.BadExpr) bool {
	tokens := w.plain.Tokens[x.From:x.To]
	for i, t := range tokens {
		isCall := t.Sym == '(' && i > 0 && (tokens[i-1].Kind == lex.Ident || tokens[i-1].Sym == ')')
		if isCall || t.Sym == '[' || t.Sym == '{' || t.Sym == '*' || t.Sym == lex.Arrow {
			return true
		}
	}
	return false
}

// discard follows an expression, which may be nil, whose value is at most compared.
func (w *follower) discard(x syntax.Expr) {
	if x != nil && isPointer(x.Type()) {
		w.follow(x)
	} else if x != nil {
		w.walk(x)
	}
}

// escape records that v, the value of x, goes where the graph ends.
func (w *follower) escape(x syntax.Expr, v value) {
	if v.pointer != nil {
		w.escaped = append(w.escaped, v.pointer)
		w.noteUse(alignedUse{value: v, expression: x})
	}
}

func (w *follower) unread(n syntax.Node, format string, args ...any) {
	w.f.hasUnreadCode = true
	w.addGap(w.f, n, format, args...)
}

func (w *follower) declare(d syntax.VarInit) {
	v, f := d.Var, w.f
	w.alignAgainstRounding(v)
	isSetOnce := d.Init != nil && f.assignments[v] == 0 && !f.hasJumps
	switch {
	case !w.isFollowed(f, v):
		w.walk(d.Init)
	case isPointer(v.Type):
		f.pointers[v] = w.newPointer()
		if d.Init == nil {
			if w.mayBeUnset == nil {
				w.mayBeUnset = pointersReadUnset(f)
			}
			if w.mayBeUnset[v] {
				f.stray.leadTo(f.pointers[v])
			}
			return
		}
		initial := w.follow(d.Init)
		initial.leadTo(f.pointers[v])
		if isSetOnce {
			w.known.learn(v, knowledge{room: initial.room})
		}
	default:
		w.walk(d.Init)
		if isSetOnce && v.Type.IsInteger() {
			w.known.learn(v, knowledge{values: w.known.rangeOf(d.Init), factor: w.known.factorOf(d.Init)})
		}
	}
}

func (w *follower) loop(s *syntax.Loop) {
	w.walk(s.Init)
	if !s.TestsLast {
		w.discard(s.Cond)
	}
	w.discard(s.Post)
	counter, values := w.known.counterOf(s)
	if counter != nil && w.isFollowed(w.f, counter) && w.f.assignments[counter] == 1 && !w.f.hasJumps {
		w.known.learn(counter, knowledge{values: values, factor: w.known.factorOfCounter(s, counter)}) // Its scope ends with the body.
	}
	w.walk(s.Body)
	if s.TestsLast {
		w.discard(s.Cond)
	}
}

// follow follows an expression that gives a pointer or an image. [rewriter.spanOf] mirrors it.
func (w *follower) follow(x syntax.Expr) value {
	f := w.f
	if f.isTooDeep(x) {
		w.walk(x)
		return value{}
	}
	if isNull(x) {
		return value{pointer: f.stray}
	}
	switch x := x.(type) {
	case *syntax.Paren:
		return w.follow(x.X)
	case *syntax.Name:
		if p := f.pointers[x.Var]; p != nil {
			return value{pointer: p, room: w.known.of[x.Var].room}
		}
	case *syntax.AddressOf:
		return w.locate(x.X)
	case *syntax.Cast:
		if x.X.Type().Kind == syntax.Array {
			return w.locate(x.X)
		}
		if isPointer(x.X.Type()) {
			v := w.follow(x.X)
			w.noteNarrowing(x, v)
			return v
		}
	case *syntax.Binary:
		return w.followBinary(x)
	case *syntax.IncDec:
		if p := f.pointerNamed(x.X); p != nil {
			p.skew |= skewOf(1, x.T.Elem)
			return value{pointer: p}
		}
	case *syntax.Assign:
		if p := f.pointerNamed(x.X); p != nil {
			if x.Op == 0 {
				w.follow(x.Y).leadTo(p)
			} else {
				w.walk(x.Y)
				p.skew |= skewOf(w.known.factorOf(x.Y), x.T.Elem)
			}
			return value{pointer: p}
		}
	case *syntax.Conditional:
		if x.Then != nil {
			w.discard(x.Cond)
			return w.choose(x, x.Then, x.Else)
		}
	case *syntax.Call:
		if x.Func != nil {
			w.call(x)
			return value{pointer: w.callees[x.Func].result}
		}
	case *syntax.StmtExpr:
		if list := x.Body.List; isPointer(x.T) {
			for _, s := range list[:len(list)-1] {
				w.walk(s)
			}
			return w.choose(x, list[len(list)-1].(*syntax.ExprStmt).X)
		}
	}
	return w.followUnknown(x)
}

func (w *follower) followBinary(x *syntax.Binary) value {
	if x.Op == ',' {
		w.discard(x.X)
		return w.follow(x.Y)
	}
	start, count := x.X, x.Y
	if !isPointer(start.Type()) {
		start, count = count, start
	}
	w.discard(count)
	v := w.follow(start)
	if isPointer(x.T) {
		v.skew |= skewOf(w.known.factorOf(count), x.T.Elem)
	}
	if x.Op != '+' || !isPointer(x.T) {
		return value{pointer: v.pointer, skew: v.skew}
	}
	return v.advance(w.known.rangeOf(count), x.T.Elem.Size)
}

// followUnknown is for a pointer that comes from memory, from a number, or from code that is not
// understood.
func (w *follower) followUnknown(x syntax.Expr) value {
	if w.walkExpression(x) {
		syntax.Walk(x, func(n syntax.Node) bool { return n == x || w.walkNode(n) })
	}
	p := w.newPointer()
	p.skew = skewOfUnknown(x)
	w.f.unknowns, w.f.unknownAt[x] = append(w.f.unknowns, unknown{p, x}), p
	return value{pointer: p}
}

// choose follows an expression that gives one of some others.
func (w *follower) choose(x syntax.Expr, options ...syntax.Expr) value {
	chosen := value{pointer: w.newPointer()}
	w.f.choices[x] = chosen.pointer
	for i, option := range options {
		v := w.follow(option)
		v.leadTo(chosen.pointer)
		if i == 0 || v.room < chosen.room {
			chosen.room = v.room
		}
	}
	return chosen
}

func (f *function) pointerNamed(x syntax.Expr) *pointer { return f.pointers[variableOf(x)] }

// locate follows an expression such as p[i].x, which is not itself read, and returns its
// address. That of a lane is the vector's. [rewriter.spanAround] mirrors it.
func (w *follower) locate(x syntax.Expr) value {
	steps, root := pathTo(x)
	return w.takeSteps(w.locateRoot(steps, root), steps)
}

// locateRoot returns the address from which the steps of a path start.
func (w *follower) locateRoot(steps []syntax.Expr, root syntax.Expr) value {
	switch name, isVariable := root.(*syntax.Name); {
	case len(steps) > 0 && followsPointer(steps[0]):
		return w.follow(root)
	case isVariable:
		return w.addressOf(name.Var)
	case isLiteral(root):
		w.walk(root)
		space := syntax.SpaceOf(root)
		if w.f.literals[space] == nil {
			w.f.literals[space] = w.newPointer()
			w.f.stray.leadTo(w.f.literals[space])
		}
		return value{w.f.literals[space], root.Type().Size, skew(root.Type().Alignment())}
	}
	return w.followUnknown(root) // a value that lies in no variable
}

// takeSteps follows the subscripts of some steps, and moves an address along them.
func (w *follower) takeSteps(v value, steps []syntax.Expr) value {
	for _, step := range steps {
		switch step := step.(type) {
		case *syntax.Index:
			w.walk(step.I)
			if step.X.Type().Kind != syntax.Vector {
				v = v.advance(w.known.rangeOf(step.I), step.T.Size)
				v.skew |= skewOf(w.known.factorOf(step.I), step.T)
			}
		case *syntax.Member:
			v = v.advance(integer.Only(int64(step.Offset)), 1)
			v.skew |= skew(step.Offset)
		}
	}
	return v
}

func (w *follower) addressOf(v *syntax.Var) value {
	p := w.f.addressOf[v]
	if p == nil {
		p = w.newPointer()
		if !w.canRealign(v) {
			p.skew = skew(declaredAlignment(v))
		}
		w.f.addresses, w.f.addressOf[v] = append(w.f.addresses, address{p, v}), p
	}
	return value{pointer: p, room: v.Type.Size}
}

// access follows an expression such as p[i].x, which is read or written.
func (w *follower) access(x syntax.Expr) {
	steps, root := pathTo(x)
	// The steps into a vector come last. They have no address.
	inMemory := slices.IndexFunc(steps, func(step syntax.Expr) bool { return operandOf(step).Type().Kind == syntax.Vector })
	if inMemory < 0 {
		inMemory = len(steps)
	}
	_, isVariable := root.(*syntax.Name)
	isReached := x.Type().Kind != syntax.Array && x.Type().Kind != syntax.Void
	needsSpan := isReached && slices.ContainsFunc(steps[:inMemory], mayStray)

	var v value
	switch {
	case followsPointer(steps[0]):
		start := w.follow(root)
		if isReached {
			w.noteUse(alignedUse{value: start, expression: root, access: x})
		}
		v = w.takeSteps(start, steps)
	case needsSpan && (isVariable || isLiteral(root)):
		v = w.locate(x)
	default:
		w.walk(root)
		v = w.takeSteps(value{pointer: w.f.stray, room: root.Type().Size}, steps)
	}
	if needsSpan && !v.holds(steps[inMemory-1].Type().Size) {
		w.f.accesses[x] = w.markAccessed(v.pointer)
	}
	if slices.ContainsFunc(steps[inMemory:], w.mayMissLane) {
		w.f.accesses[x] = w.markAccessed(w.f.stray)
	}
	if isReached && mayBeRounded(steps[:inMemory], root) {
		w.noteRounding(x)
	}
}

func (w *follower) mayMissLane(step syntax.Expr) bool {
	index, ok := step.(*syntax.Index)
	return ok && !integer.Range{High: int64(index.X.Type().Len - 1)}.Contains(w.known.rangeOf(index.I))
}

func (w *follower) markAccessed(p *pointer) *pointer {
	if p != nil {
		w.accessed = append(w.accessed, p)
	}
	return p
}
