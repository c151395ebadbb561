package syntax

// ExposedObject returns the object that n writes to or takes the address of, if any.
func ExposedObject(n Node) (object Expr, isWrite bool) {
	switch n := n.(type) {
	case *Assign:
		return n.X, true
	case *IncDec:
		return n.X, true
	case *AddressOf:
		return n.X, false
	case *Cast:
		if n.X.Type().Kind == Array {
			return n.X, false
		}
	}
	return nil, false
}

// container returns the object that x is a field, lane or element of, or nil if x is
// a whole object or is reached through a pointer.
func container(x Expr) Expr {
	switch x := x.(type) {
	case *Paren:
		return x.X
	case *Swizzle:
		return x.X
	case *Member:
		if !x.Arrow {
			return x.X
		}
	case *Index:
		if x.X.Type().Kind != Pointer {
			return x.X
		}
	}
	return nil
}

// WholeObject returns the outermost object that x is part of.
func WholeObject(x Expr) Expr {
	for container(x) != nil {
		x = container(x)
	}
	return x
}

// RootVariable returns the variable that x is part of, or nil.
func RootVariable(x Expr) *Var {
	if name, ok := WholeObject(x).(*Name); ok {
		return name.Var
	}
	return nil
}
