package syntax

// Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

// Statement is the part that all statements have.
type Statement struct{ Span }

func (*Statement) isStmt() {}

// The statements. A part that the source leaves out is nil.
type (
	// BadStmt is a statement that could not be read, or assembly. It could do anything.
	BadStmt struct {
		Statement
		Reason string
	}

	// Empty is a semicolon alone.
	Empty struct{ Statement }

	// Block is a list of statements in braces.
	Block struct {
		Statement
		List []Stmt
	}

	// Decl is a declaration. It has no Vars if it declares only types or functions.
	Decl struct {
		Statement
		Vars []VarInit
	}

	// ExprStmt is an expression and a semicolon.
	ExprStmt struct {
		Statement
		X Expr
	}

	// If is an if statement.
	If struct {
		Statement
		Cond       Expr
		Then, Else Stmt
	}

	// Loop is a for, while or do loop. Only a for loop has Init and Post, and only a
	// do loop has TestsLast set.
	Loop struct {
		Statement
		Init       Stmt
		Cond, Post Expr
		Body       Stmt
		TestsLast  bool
	}

	// Switch is a switch statement. Tag has been promoted.
	Switch struct {
		Statement
		Tag  Expr
		Body Stmt
	}

	// Case is the label "default:", or one for the values from Low to High, which have
	// been converted to the type of the switch's tag. Body is the statement after it.
	Case struct {
		Statement
		Default   bool
		Low, High int64
		Body      Stmt
	}

	// Labeled is a label for goto, and the statement after it.
	Labeled struct {
		Statement
		Label string
		Body  Stmt
	}

	// Goto is a goto statement.
	Goto struct {
		Statement
		Label string
	}

	// Break is a break statement.
	Break struct{ Statement }

	// Continue is a continue statement.
	Continue struct{ Statement }

	// Return is a return statement. Value has the type of the function's result.
	Return struct {
		Statement
		Value Expr
	}
)

// VarInit is one variable of a [Decl]. Init is nil, or has the variable's type.
type VarInit struct {
	Var  *Var
	Init Expr
}
