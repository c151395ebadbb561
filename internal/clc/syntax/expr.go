package syntax

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// Expr is an expression.
type Expr interface {
	Node
	// Type returns the type of the expression. It is never nil.
	Type() *Type
}

// Typed is the part that all expressions have.
type Typed struct {
	Span
	T *Type
}

// Type returns t.T.
func (t *Typed) Type() *Type { return t.T }

// The expressions. An operator is the lex.Sym of its token, such as '+' or lex.Shl.
type (
	// BadExpr is an expression that could not be read or typed, such as a name that
	// is not declared, or a block literal. It could do anything.
	BadExpr struct{ Typed }

	// Const is a number that is known now: a literal, an enumerator, true or false,
	// sizeof and its relatives, or a constant at file scope. Its type says which
	// field holds it. Int is sign-extended to 64 bits if that type is signed.
	Const struct {
		Typed
		Int   int64
		Float float64
	}

	// Builtin is a value that has no effect and whose number is not known, such as
	// CLK_FILTER_NEAREST or a string literal.
	Builtin struct{ Typed }

	// Name is the use of a variable.
	Name struct {
		Typed
		Var *Var
	}

	// Paren is (X).
	Paren struct {
		Typed
		X Expr
	}

	// Unary is +X, -X, ~X or !X. Except for !, X has the type of the result.
	Unary struct {
		Typed
		Op lex.Sym
		X  Expr
	}

	// Deref is *X.
	Deref struct {
		Typed
		X Expr
	}

	// AddressOf is &X.
	AddressOf struct {
		Typed
		X Expr
	}

	// IncDec is X++, X--, ++X or --X.
	IncDec struct {
		Typed
		Op      lex.Sym
		X       Expr
		Postfix bool
	}

	// Binary is X Op Y, including &&, || and the comma. Numbers and vectors have been
	// converted to their common type, except around a comma, around && and || of
	// scalars, and in a shift, whose operands are only promoted. The integer that is
	// added to a pointer keeps its own type.
	Binary struct {
		Typed
		Op   lex.Sym
		X, Y Expr
	}

	// Assign is X = Y if Op is 0, and Y then has the type of X. Otherwise it is
	// X Op= Y, computed in the type Common, and Y is converted as in a [Binary].
	Assign struct {
		Typed
		Op     lex.Sym
		X, Y   Expr
		Common *Type
	}

	// Conditional is Cond ? Then : Else. Then and Else have the type of the result.
	// Then is nil in the GNU form "Cond ?: Else". If Cond is a vector, both are
	// evaluated, and it selects by lane.
	Conditional struct {
		Typed
		Cond, Then, Else Expr
	}

	// Cast converts X. An Implicit one has the tokens of X, and may also turn an array
	// into a pointer to its first element, or a scalar into a vector.
	Cast struct {
		Typed
		X            Expr
		Implicit     bool
		TypedefAlign int // see [TypedefAlignment]
	}

	// Index is X[I], or I[X]. X is a pointer, an array or a vector. An array is
	// not converted to a pointer here.
	Index struct {
		Typed
		X, I Expr
	}

	// Member is X.name, or X->name if Arrow is set, in which case X is a pointer.
	// Offset is in bytes, through any anonymous members.
	Member struct {
		Typed
		X            Expr
		Name         string
		Offset       int
		Arrow        bool
		TypedefAlign int // see [TypedefAlignment]
	}

	// Swizzle selects lanes of the vector X, as X.xy, X.s3 and X.hi do. X->x is a
	// Swizzle of a Deref. Lane 3 of a vector of three is undefined.
	Swizzle struct {
		Typed
		X     Expr
		Lanes []int
	}

	// Call calls Func, a function that the program defines. If Func is nil, it calls a
	// built-in function if IsBuiltin is set, and otherwise one of which only the name
	// is known. Args have been converted to the types of Func's parameters; those of
	// other functions keep their own, except that arrays have become pointers.
	Call struct {
		Typed
		Name      string
		Func      *Function
		IsBuiltin bool
		// IsForeign reports a name that neither the program nor OpenCL C has anywhere, such as that of a
		// vendor's built-in function.
		IsForeign bool
		// IsDeclared reports that the program has declared a function of that name.
		IsDeclared   bool
		Args         []Expr
		TypedefAlign int // of the result; see [TypedefAlignment]
	}

	// VectorLiteral is (float4)(a, b, c), or a vector's initializer in braces. Each
	// element is a vector, or a scalar converted to the type of a lane. A single
	// scalar in parentheses fills every lane; lanes that braces leave out are zero.
	VectorLiteral struct {
		Typed
		Elems  []Expr
		Braces bool
	}

	// InitList is the initializer in braces of an array, struct or union, alone or in
	// a compound literal. What it leaves out is zero.
	InitList struct {
		Typed
		Elems []Init
	}

	// StmtExpr is ({ ... }). Its value is that of its last statement.
	StmtExpr struct {
		Typed
		Body *Block
	}
)

// Init is one element of an [InitList].
type Init struct {
	// Offset is the element's place in bytes, or -1 if that is not known. If it is
	// known, Value has been converted to the type of what lies there.
	Offset int
	Value  Expr
}

// Unparen returns x without the parentheses around it.
func Unparen(x Expr) Expr {
	for {
		paren, ok := x.(*Paren)
		if !ok {
			return x
		}
		x = paren.X
	}
}
