package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// carriers says where the values of reads go before they are used. A bad read is a fault only if
// its value is used, so that "v = in[i]; if (i < n) out[i] = v;" is legal.
//
// A carrier holds a value without using it. It is a private variable whose address is not
// taken, or an argument or the result of one of the program's functions. Arithmetic passes a
// value on. All else uses it: a store, a branch, a call with effects. For the exceptions, see discard.go.
type carriers struct {
	// into gives the carrier that the value of a read, a variable or a call goes into.
	into map[syntax.Node]*syntax.Var
	// arguments and results hold the carriers that are no variables of the program.
	arguments map[syntax.Expr]*syntax.Var
	results   map[*syntax.Function]*syntax.Var
	// operands holds the carriers of those that may be discarded, and adjusted the variables that
	// an if statement changes, if it does nothing else.
	operands map[syntax.Expr]*syntax.Var
	adjusted map[*syntax.If][]*syntax.Var
	// noted holds the carriers that may get a bad read and then discard it. Each has a note.
	noted map[*syntax.Var]bool
}

// carrierFinder builds the graph of carriers.
type carrierFinder struct {
	*carriers
	plan *plan
	// f is the function that is being followed.
	f              *function
	next, previous map[*syntax.Var][]*syntax.Var
	// filled lists the carriers that reads go into, and discarding those whose value may go unused.
	filled, discarding []*syntax.Var
	// excluded holds the variables that are no carriers.
	excluded map[*syntax.Var]bool
}

// findCarriers follows the values in the functions that some kernels reach.
func (p *plan) findCarriers(targets []Target) *carriers {
	g := &carrierFinder{
		carriers: &carriers{
			into: map[syntax.Node]*syntax.Var{}, arguments: map[syntax.Expr]*syntax.Var{}, results: map[*syntax.Function]*syntax.Var{},
			operands: map[syntax.Expr]*syntax.Var{}, adjusted: map[*syntax.If][]*syntax.Var{},
		},
		plan: p, next: map[*syntax.Var][]*syntax.Var{}, previous: map[*syntax.Var][]*syntax.Var{}, excluded: map[*syntax.Var]bool{nil: true},
	}
	var kernels []*function
	for _, t := range targets {
		kernels = append(kernels, t.function)
	}
	functions := p.reach(kernels, anyFunction)
	for _, f := range functions {
		if f.sharesNotes() {
			g.results[f.Function] = &syntax.Var{}
		}
	}
	for _, g.f = range functions {
		g.addFunction()
		for v, life := range lifetimes(g.f.Function) {
			if !p.isPlain(g.f, v) || !canCarry(v.Type) {
				g.excluded[v] = true
			} else if life.mayBeDiscarded {
				g.discarding = append(g.discarding, v)
			}
		}
	}
	g.noted = reachVariables(g.filled, g.next, g.excluded)
	mayDiscard := reachVariables(g.discarding, g.previous, g.excluded)
	for v := range g.noted {
		g.noted[v] = mayDiscard[v]
	}
	return g.carriers
}

// sharesNotes reports whether the arguments and the result of f can be carriers. They cannot
// where the code of a kernel, or code without checks, also enters the copy of f.
func (f *function) sharesNotes() bool { return !f.isKernel && !f.declaresStatic }

// isPlain reports whether v is a private variable of f that has a name, and changes only through that.
func (s *Survey) isPlain(f *function, v *syntax.Var) bool { return v.Index >= 0 && s.isFollowed(f, v) }

func canCarry(t *syntax.Type) bool {
	return t.IsNumber() || t.IsRecord() || t.Kind == syntax.Vector || t.Kind == syntax.Array && canCarry(t.Elem)
}

// reachVariables returns those to which edges lead from some, with those. It passes by the excluded.
func reachVariables(pending []*syntax.Var, edges map[*syntax.Var][]*syntax.Var, excluded map[*syntax.Var]bool) map[*syntax.Var]bool {
	reached := map[*syntax.Var]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if v := pending[0]; !reached[v] && !excluded[v] {
			reached[v], pending = true, append(pending, edges[v]...)
		}
	}
	return reached
}

func (g *carrierFinder) addEdge(from, to *syntax.Var) {
	g.next[from], g.previous[to] = append(g.next[from], to), append(g.previous[to], from)
}

func (g *carrierFinder) addFunction() {
	// isStatement holds the expressions whose own value goes nowhere.
	isStatement, givesValue := map[syntax.Node]bool{}, map[syntax.Stmt]bool{}
	syntax.Walk(g.f.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.StmtExpr:
			if list := n.Body.List; len(list) > 0 {
				givesValue[list[len(list)-1]] = true
			}
		case *syntax.ExprStmt:
			isStatement[n.X] = !givesValue[n]
		case *syntax.Loop:
			isStatement[n.Post] = true
		case *syntax.Paren:
			isStatement[n.X] = isStatement[n]
		case *syntax.Binary:
			if n.Op == ',' {
				isStatement[n.X], isStatement[n.Y] = true, isStatement[n]
			}
		case *syntax.Decl:
			for _, v := range n.Vars {
				g.follow(v.Init, v.Var)
			}
		case *syntax.Return:
			g.follow(n.Value, g.results[g.f.Function])
		case *syntax.Call:
			g.addArguments(n)
		case *syntax.If:
			g.addAdjustment(n)
		}
		g.addOperands(n)
		if object, isWrite := syntax.ExposedObject(n); object != nil {
			g.addChange(n, syntax.RootVariable(object), isWrite && isStatement[n])
		}
		return true
	})
}

// addChange is for a node that writes to v, which may be nil, or takes its address.
func (g *carrierFinder) addChange(n syntax.Node, v *syntax.Var, isStatement bool) {
	if assign, ok := n.(*syntax.Assign); ok && v != nil && isStatement {
		g.follow(assign.Y, v)
	}
	g.excluded[v] = g.excluded[v] || !isStatement
}

func (g *carrierFinder) addArguments(call *syntax.Call) {
	if call.Func == nil || !g.plan.callees[call.Func].sharesNotes() {
		return
	}
	for i, arg := range call.Args {
		g.arguments[arg] = &syntax.Var{}
		g.follow(arg, g.arguments[arg])
		g.addEdge(g.arguments[arg], call.Func.Params[i])
	}
}

// follow records that the value of x, which may be nil, goes into a carrier.
func (g *carrierFinder) follow(x syntax.Expr, to *syntax.Var) {
	if x == nil || to == nil || !canCarry(x.Type()) {
		return
	}
	if operands, decider := discardable(x); operands != nil { // addOperands follows those.
		g.into[x] = to
		g.follow(decider, to)
		return
	}
	switch x := x.(type) {
	case *syntax.Name:
		g.into[x] = to
		g.addEdge(x.Var, to)
	case *syntax.Deref, *syntax.Index, *syntax.Member, *syntax.Swizzle:
		g.followRead(x, to)
	case *syntax.Call:
		g.followCall(x, to)
	default:
		for _, operand := range passedOn(x) {
			g.follow(operand, to)
		}
	}
}

// passedOn returns the operands that do nothing but decide the value of x.
func passedOn(x syntax.Expr) (operands []syntax.Expr) {
	switch x := x.(type) {
	case *syntax.Paren:
		return []syntax.Expr{x.X}
	case *syntax.Unary:
		return []syntax.Expr{x.X}
	case *syntax.Cast:
		return []syntax.Expr{x.X}
	case *syntax.Binary:
		if x.Op == ',' || isLogical(x) && hasEffects(x.Y) {
			return []syntax.Expr{x.Y}
		}
		return []syntax.Expr{x.X, x.Y}
	case *syntax.Conditional:
		if hasEffects(x.Then) || hasEffects(x.Else) {
			return []syntax.Expr{x.Then, x.Else}
		}
		return []syntax.Expr{x.Cond, x.Then, x.Else}
	case *syntax.VectorLiteral:
		return x.Elems
	case *syntax.InitList:
		for _, elem := range x.Elems {
			operands = append(operands, elem.Value)
		}
	}
	return operands
}

func isLogical(x *syntax.Binary) bool { return x.Op == lex.AndAnd || x.Op == lex.OrOr }

func (g *carrierFinder) followRead(x syntax.Expr, to *syntax.Var) {
	g.into[x] = to
	if g.plan.hasSpan(g.f.accesses[x]) {
		g.filled = append(g.filled, to)
	}
	steps, root := pathTo(x)
	g.follow(root, to)
	for _, step := range steps {
		if index, ok := step.(*syntax.Index); ok {
			g.follow(index.I, to)
		}
	}
}

func (g *carrierFinder) followCall(x *syntax.Call, to *syntax.Var) {
	switch callee := builtin.Called(x); {
	case x.Func != nil:
		g.into[x] = to
		g.addEdge(g.results[x.Func], to)
		return
	case callee.Is(builtin.VectorAccess | builtin.ImageRead): // A store has no value to follow.
		g.into[x] = to
		if slices.ContainsFunc(g.f.arguments[x], g.plan.hasSpan) {
			g.filled = append(g.filled, to)
		}
	case !callee.Is(builtin.Pure):
		return
	}
	for _, arg := range x.Args {
		g.follow(arg, to)
	}
}
