package syntax

// A typedef can ask for more alignment than its type has, as in
//
//	typedef float strict __attribute__((aligned(16)));
//
// A [Type] has no typedefs, so each place that spells a type keeps this in a field TypedefAlign: the
// most bytes that any typedef in it asks for, through pointers and arrays, or 0 if none does.

// TypedefAlignment returns the TypedefAlign of the declaration or cast that x has its type from.
func TypedefAlignment(x Expr) int {
	switch x := x.(type) {
	case *Name:
		return x.Var.TypedefAlign
	case *Member:
		return x.TypedefAlign
	case *Call:
		return x.TypedefAlign
	case *Cast:
		if x.Implicit {
			return TypedefAlignment(x.X)
		}
		return x.TypedefAlign
	case *Paren:
		return TypedefAlignment(x.X)
	case *Deref:
		return TypedefAlignment(x.X)
	case *AddressOf:
		return TypedefAlignment(x.X)
	case *Index:
		return TypedefAlignment(x.X)
	case *IncDec:
		return TypedefAlignment(x.X)
	case *Assign:
		return TypedefAlignment(x.X)
	case *Binary:
		if x.Op != ',' && x.X.Type().Kind == Pointer {
			return TypedefAlignment(x.X)
		}
		if x.T.Kind == Pointer {
			return TypedefAlignment(x.Y)
		}
	case *Conditional:
		if x.Then == nil {
			return max(TypedefAlignment(x.Cond), TypedefAlignment(x.Else))
		}
		return max(TypedefAlignment(x.Then), TypedefAlignment(x.Else))
	case *StmtExpr:
		if list := x.Body.List; x.T.Kind == Pointer {
			return TypedefAlignment(list[len(list)-1].(*ExprStmt).X)
		}
	}
	return 0
}
