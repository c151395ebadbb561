package instrument

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// origins says which values of a program a bad read may change, at any time and in any call.
// Its graph has a node for each variable, for each function's result and for each condition.
type origins struct {
	next    map[*syntax.Var][]*syntax.Var
	results map[*syntax.Function]*syntax.Var
	// memory is the node for all reads, and subtraction that for all which can take 0 below 0.
	memory, subtraction *syntax.Var
	// fromMemory and fromSubtraction hold the nodes that those lead to.
	fromMemory, fromSubtraction map[*syntax.Var]bool
}

// condition decides whether some code runs. The Index of its node is where that code starts.
type condition struct {
	node  *syntax.Var
	outer *condition
	// decides holds the variables that its node leads to.
	decides map[*syntax.Var]bool
}

func findOrigins(functions []*function) *origins {
	o := &origins{next: map[*syntax.Var][]*syntax.Var{}, results: map[*syntax.Function]*syntax.Var{}, memory: &syntax.Var{}, subtraction: &syntax.Var{}}
	for _, f := range functions {
		o.results[f.Function] = &syntax.Var{}
	}
	for _, f := range functions {
		o.addCode(f, f.Body, nil)
	}
	o.fromMemory, o.fromSubtraction = reachVariables([]*syntax.Var{o.memory}, o.next, nil), reachVariables([]*syntax.Var{o.subtraction}, o.next, nil)
	return o
}

// addCode adds some code of f, which runs under a condition. Both may be nil.
func (o *origins) addCode(f *function, code syntax.Node, under *condition) {
	syntax.Walk(code, func(n syntax.Node) bool {
		test := testOf(n)
		if test == nil {
			o.addNode(f, n, under)
			return true
		}
		inner := &condition{node: &syntax.Var{Index: n.Tokens().From}, outer: under, decides: map[*syntax.Var]bool{}}
		o.addValue(test, inner.node)
		syntax.Walk(n, func(part syntax.Node) bool {
			if part != n {
				o.addCode(f, part, inner)
			}
			return part == n
		})
		return false
	})
}

// testOf returns what decides which parts of n run, or nil.
func testOf(n syntax.Node) syntax.Expr {
	switch n := n.(type) {
	case *syntax.If:
		return n.Cond
	case *syntax.Loop:
		return n.Cond
	case *syntax.Switch:
		return n.Tag
	case *syntax.Conditional:
		return n.Cond
	case *syntax.Binary:
		if isLogical(n) && hasEffects(n.Y) {
			return n.X
		}
	}
	return nil
}

func (o *origins) addNode(f *function, n syntax.Node, under *condition) {
	switch n := n.(type) {
	case *syntax.Decl:
		for _, v := range n.Vars {
			o.addValue(v.Init, v.Var)
		}
	case *syntax.Assign, *syntax.IncDec:
		object, _ := syntax.ExposedObject(n)
		if v := syntax.RootVariable(object); v != nil {
			o.addChange(n, v, under)
		}
	case *syntax.AddressOf, *syntax.Cast: // Anything may be stored through the pointer.
		if object, _ := syntax.ExposedObject(n); object != nil && syntax.RootVariable(object) != nil {
			o.addEdge(o.memory, syntax.RootVariable(object))
		}
	case *syntax.Return:
		o.addChange(n.Value, o.results[f.Function], under)
	case *syntax.Call:
		if n.Func != nil {
			for i, arg := range n.Args {
				o.addValue(arg, n.Func.Params[i])
			}
		}
	}
}

// addChange is addValue for code that runs under a condition. That decides the value of v too,
// unless v is declared under it.
func (o *origins) addChange(value syntax.Node, v *syntax.Var, under *condition) {
	o.addValue(value, v)
	for c := under; c != nil && c.node.Index > v.Index && !c.decides[v]; c = c.outer {
		c.decides[v] = true
		o.addEdge(c.node, v)
	}
}

// addValue records that a value, which may be nil, goes into a node.
func (o *origins) addValue(value syntax.Node, to *syntax.Var) {
	o.eachSource(value, func(from *syntax.Var) { o.addEdge(from, to) })
}

func (o *origins) addEdge(from, to *syntax.Var) { o.next[from] = append(o.next[from], to) }

// eachSource visits the nodes whose values some code, which may be nil, uses.
func (o *origins) eachSource(code syntax.Node, visit func(*syntax.Var)) {
	syntax.Walk(code, func(n syntax.Node) bool {
		if isRead(n) {
			visit(o.memory)
			return false
		}
		if subtracts(n) {
			visit(o.subtraction)
		}
		if name, ok := n.(*syntax.Name); ok {
			visit(name.Var)
		} else if call, ok := n.(*syntax.Call); ok && call.Func != nil {
			visit(o.results[call.Func])
		}
		return true
	})
}

// usesAny reports whether some code, which may be nil, uses the value of one of some nodes.
func (o *origins) usesAny(code syntax.Node, nodes map[*syntax.Var]bool) (found bool) {
	o.eachSource(code, func(v *syntax.Var) { found = found || nodes[v] })
	return found
}

func (o *origins) usesMemory(code syntax.Node) bool { return o.usesAny(code, o.fromMemory) }

// isRead reports an access that may have a check.
func isRead(n syntax.Node) bool {
	if call, ok := n.(*syntax.Call); ok {
		return call.Func == nil && (hasPointerArgument(call) || builtin.Called(call).Is(builtin.ImageRead))
	}
	x, ok := n.(syntax.Expr)
	return ok && operandOf(x) != nil && mayStray(x)
}

func subtracts(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Binary:
		return n.Op == '-'
	case *syntax.Assign:
		return n.Op == '-'
	case *syntax.Unary:
		return n.Op == '-' || n.Op == '~'
	case *syntax.IncDec:
		return n.Op != lex.Inc
	}
	return false
}
