// Package dimension finds how many dimensions a kernel is written for.
//
// Any kernel can run in fewer, where the other ids are 0. So it counts a dimension only
// if the kernel uses its id as a coordinate, and shows no sign of adapting to the launch.
package dimension

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// These bound the work for one kernel. Past them, it is said to need nothing.
const (
	maxNodes = 1 << 17
	maxDepth = 32
)

// dims is a set of dimensions, with bit d for dimension d.
type dims uint8

const allDims dims = 7

// origin says which ids and sizes a value is made from.
type origin struct {
	ids, sizes dims
	// coordinates is those of ids that no size of a lower dimension has multiplied.
	coordinates dims
}

func (o origin) with(other origin) origin {
	return origin{o.ids | other.ids, o.sizes | other.sizes, o.coordinates | other.coordinates}
}

// times returns o after a product with other. The id of dimension 1 times the size of
// dimension 0 is part of a flat id, which is right in any number of dimensions.
func (o origin) times(other origin) origin {
	if lowest := other.sizes & -other.sizes; lowest != 0 {
		o.coordinates &= lowest<<1 - 1
	}
	return o
}

// Of returns the number of dimensions that a launch of kernel should have at least.
func Of(kernel *syntax.Function) int {
	w := &walker{variables: map[*syntax.Var]origin{}}
	w.call(kernel, nil)
	switch needed := w.used &^ w.adapted; {
	case needed&4 != 0:
		return 3
	case needed&2 != 0:
		return 2
	}
	return 1
}

// walker follows ids through a kernel and the functions that it calls, in source order.
type walker struct {
	variables map[*syntax.Var]origin
	// used holds the dimensions whose ids serve as coordinates, and adapted those whose
	// sizes the kernel adapts to.
	used, adapted dims
	nodes, depth  int

	frame
}

// frame is the state of one call.
type frame struct {
	function *syntax.Function
	result   origin
	// optional is set in code that an argument, or another device, may leave out.
	optional bool
}

func (w *walker) call(f *syntax.Function, args []origin) origin {
	if w.depth == maxDepth {
		w.adapted = allDims
	}
	if w.adapted == allDims || f.Body == nil {
		return origin{}
	}
	for i, arg := range args[:min(len(args), len(f.Params))] {
		w.variables[f.Params[i]] = arg
	}
	outer := w.frame
	w.frame = frame{function: f, optional: outer.optional}
	w.depth++
	w.statement(f.Body)
	w.depth--
	result := w.result
	w.frame = outer
	return result
}

func (w *walker) statement(s syntax.Stmt) {
	syntax.Walk(s, func(n syntax.Node) bool {
		w.nodes++
		switch n := n.(type) {
		case syntax.Expr:
			w.use(n)
		case *syntax.ExprStmt:
			w.value(n.X)
		case *syntax.Decl:
			for _, v := range n.Vars {
				w.variables[v.Var] = w.value(v.Init)
			}
		case *syntax.Return:
			w.result = w.result.with(w.value(n.Value))
		case *syntax.If:
			w.choice(w.use(n.Cond), n.Then, n.Else)
		case *syntax.Switch:
			w.choice(w.use(n.Tag), n.Body)
		case *syntax.BadStmt:
			w.adapted = allDims
		default:
			return true
		}
		return false
	})
}

// choice walks the branches of a condition. One that no id goes into may select a mode,
// and each mode may have its own number of dimensions.
func (w *walker) choice(condition origin, branches ...syntax.Stmt) {
	wasOptional, isMode := w.optional, condition.ids == 0
	w.optional = wasOptional || isMode
	for _, branch := range branches {
		w.statement(branch)
		// What follows is another mode, if this one does its work and returns.
		if block, ok := branch.(*syntax.Block); ok && isMode && len(block.List) > 1 {
			_, returns := block.List[len(block.List)-1].(*syntax.Return)
			wasOptional = wasOptional || returns
		}
	}
	w.optional = wasOptional
}

// use returns the origin of x, whose value decides something: an address, a branch, or
// what is stored.
func (w *walker) use(x syntax.Expr) origin {
	o := w.value(x)
	w.note(o, x)
	o.coordinates = 0
	return o
}

// note records that x uses the coordinates in o.
func (w *walker) note(o origin, x syntax.Expr) {
	if !w.optional && x.Tokens().To <= w.function.Varies {
		w.used |= o.coordinates
	}
}

// value returns the origin of x, which may be nil.
func (w *walker) value(x syntax.Expr) (o origin) {
	if w.nodes++; w.nodes > maxNodes {
		w.adapted = allDims
		return o
	}
	switch x := x.(type) {
	case *syntax.BadExpr:
		w.adapted = allDims
	case *syntax.Name:
		return w.variables[x.Var]
	case *syntax.Binary:
		return w.binary(x.Op, w.value(x.X), w.value(x.Y))
	case *syntax.Assign:
		return w.assign(x)
	case *syntax.Call:
		return w.callValue(x)
	case *syntax.Conditional:
		condition := w.use(x.Cond)
		o = w.value(x.Then).with(w.value(x.Else))
		if condition.ids == 0 {
			o.coordinates = 0
		}
	case *syntax.Index:
		if x.X.Type().Kind != syntax.Pointer {
			return w.value(x.X).with(w.use(x.I))
		}
		return origin{ids: w.use(x.X).ids | w.use(x.I).ids}
	case *syntax.Deref:
		return origin{ids: w.use(x.X).ids}
	case *syntax.Member:
		if x.Arrow {
			return origin{ids: w.use(x.X).ids}
		}
		return w.part(x.X, -1)
	case *syntax.Swizzle:
		if len(x.Lanes) > 1 {
			return w.part(x.X, -1)
		}
		return w.part(x.X, x.Lanes[0])
	case *syntax.StmtExpr:
		w.statement(x.Body)
	default:
		syntax.Walk(x, func(n syntax.Node) bool {
			if operand, ok := n.(syntax.Expr); ok && operand != x {
				o = o.with(w.value(operand))
				return false
			}
			return true
		})
	}
	return o
}

// part returns the origin of a lane of x, or with a lane of -1, of any other part. It
// takes a vector of ids to have the id of dimension d in lane d.
func (w *walker) part(x syntax.Expr, lane int) origin {
	o := w.value(x)
	if lane < 0 || lane > 2 {
		o.coordinates = 0
		return o
	}
	o.coordinates &= 1 << lane
	if o.sizes&(1<<lane) != 0 {
		o.sizes = 1 << lane
	}
	return o
}

func (w *walker) binary(op lex.Sym, x, y origin) origin {
	switch op {
	case '*':
		return x.times(y).with(y.times(x))
	case '/', '%':
		if y.ids == 0 { // the work is shared out among however many there are
			w.adapted |= y.sizes
		}
	case '<', '>', lex.LessEq, lex.GreaterEq, lex.Equal, lex.NotEqual:
		if o := x.with(y); o.ids == 0 { // the kernel tests its size
			w.adapted |= o.sizes
		}
	}
	return x.with(y)
}

func (w *walker) assign(a *syntax.Assign) origin {
	name, isVariable := syntax.Unparen(a.X).(*syntax.Name)
	if !isVariable {
		w.value(a.X)
		return w.use(a.Y)
	}
	old, o := w.variables[name.Var], w.value(a.Y)
	if a.Op == '+' && o.ids == 0 || a.Op == 0 && o.ids == old.ids {
		w.adapted |= old.ids & o.sizes // the step of a grid-stride loop
	}
	if a.Op != 0 {
		o = w.binary(a.Op, old, o)
	}
	if w.optional {
		o.coordinates &= old.coordinates
	}
	w.variables[name.Var] = o
	return o
}

func (w *walker) callValue(call *syntax.Call) (o origin) {
	f := builtin.Called(call)
	switch {
	case f.Is(builtin.IDQuery):
		d := dimensionOf(call)
		return origin{ids: d, coordinates: d}
	case f.Is(builtin.SizeQuery):
		return origin{sizes: dimensionOf(call)}
	case f != nil && call.Name == "get_work_dim":
		w.adapted = allDims
		return o
	}
	args := make([]origin, len(call.Args))
	for i, arg := range call.Args {
		args[i] = w.value(arg)
	}
	switch {
	case call.Func != nil:
		return w.call(call.Func, args)
	case (call.Name == "mad24" || call.Name == "mul24") && len(args) >= 2:
		args[0], args[1] = args[0].times(args[1]), args[1].times(args[0])
	}
	touchesMemory := false
	for i, arg := range args {
		o = o.with(arg)
		kind := call.Args[i].Type().Kind
		touchesMemory = touchesMemory || kind == syntax.Pointer || kind == syntax.Image
	}
	if touchesMemory && !f.Is(builtin.Prints) {
		w.note(o, call)
		return origin{ids: o.ids}
	}
	return o
}

// dimensionOf returns the dimension that a work-item function is asked for, if that is a constant.
func dimensionOf(call *syntax.Call) (d dims) {
	if len(call.Args) != 1 {
		return 0
	}
	arg := syntax.Unparen(call.Args[0])
	if cast, ok := arg.(*syntax.Cast); ok {
		arg = syntax.Unparen(cast.X)
	}
	if number, ok := arg.(*syntax.Const); ok && number.Int >= 0 && number.Int < 3 {
		return 1 << number.Int
	}
	return 0
}
