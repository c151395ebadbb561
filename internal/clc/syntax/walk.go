package syntax

// Walk calls visit for n and then, if that returns true, walks n's children in the
// order of the source. It does not enter the functions that n calls. n may be nil.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	if x, ok := n.(Expr); ok {
		walkOperands(x, visit)
		return
	}
	switch n := n.(type) {
	case *Block:
		for _, s := range n.List {
			Walk(s, visit)
		}
	case *Decl:
		for _, v := range n.Vars {
			Walk(v.Init, visit)
		}
	case *ExprStmt:
		Walk(n.X, visit)
	case *If:
		walkAll(visit, n.Cond, n.Then, n.Else)
	case *Loop:
		if n.TestsLast {
			walkAll(visit, n.Body, n.Cond)
		} else {
			walkAll(visit, n.Init, n.Cond, n.Post, n.Body)
		}
	case *Switch:
		walkAll(visit, n.Tag, n.Body)
	case *Case:
		Walk(n.Body, visit)
	case *Labeled:
		Walk(n.Body, visit)
	case *Return:
		Walk(n.Value, visit)
	}
}

func walkOperands(x Expr, visit func(Node) bool) {
	switch x := x.(type) {
	case *Paren:
		Walk(x.X, visit)
	case *Unary:
		Walk(x.X, visit)
	case *Deref:
		Walk(x.X, visit)
	case *AddressOf:
		Walk(x.X, visit)
	case *IncDec:
		Walk(x.X, visit)
	case *Binary:
		walkAll(visit, x.X, x.Y)
	case *Assign:
		walkAll(visit, x.X, x.Y)
	case *Conditional:
		walkAll(visit, x.Cond, x.Then, x.Else)
	case *Cast:
		Walk(x.X, visit)
	case *Index:
		walkAll(visit, x.X, x.I)
	case *Member:
		Walk(x.X, visit)
	case *Swizzle:
		Walk(x.X, visit)
	case *Call:
		for _, arg := range x.Args {
			Walk(arg, visit)
		}
	case *VectorLiteral:
		for _, elem := range x.Elems {
			Walk(elem, visit)
		}
	case *InitList:
		for _, elem := range x.Elems {
			Walk(elem.Value, visit)
		}
	case *StmtExpr:
		Walk(x.Body, visit)
	}
}

func walkAll(visit func(Node) bool, nodes ...Node) {
	for _, n := range nodes {
		Walk(n, visit)
	}
}

// IsHigherThan reports whether the tree under n, with n, has more than a number of
// levels. It never goes deeper than that itself.
func IsHigherThan(n Node, levels int) bool {
	higher := levels == 0
	Walk(n, func(child Node) bool {
		if child != n {
			higher = higher || IsHigherThan(child, levels-1)
		}
		return child == n && !higher
	})
	return higher
}

// Holds reports whether a test is true of n, which may be nil, or of a node within it.
func Holds(n Node, test func(Node) bool) (found bool) {
	Walk(n, func(n Node) bool {
		found = found || test(n)
		return !found
	})
	return found
}

// NamesAny reports whether n names a variable for which isWanted holds.
func NamesAny(n Node, isWanted func(*Var) bool) bool {
	return Holds(n, func(n Node) bool {
		name, ok := n.(*Name)
		return ok && isWanted(name.Var)
	})
}

// Mentions reports whether n names a variable.
func Mentions(n Node, v *Var) bool {
	return NamesAny(n, func(named *Var) bool { return named == v })
}
