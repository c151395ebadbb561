// Package syntax holds function bodies as typed trees.
//
// Names are resolved, every expression has a type, and the conversions that C
// makes in silence are nodes. Each node knows its tokens, which give its position
// and its text. What cannot be read is a [BadStmt] or a [BadExpr], never an error.
package syntax

// Span is the preprocessed tokens whose indices are in [From, To).
type Span struct{ From, To int }

// Tokens returns s. It makes a Node of each type that embeds a Span.
func (s Span) Tokens() Span { return s }

// Node is a statement or an expression.
type Node interface{ Tokens() Span }

// Function is the definition of a function.
type Function struct {
	Name   string
	Params []*Var
	Result *Type
	Body   *Block

	// Varies is the index of the first token whose meaning could differ on another
	// device, or Body.To if there is none. It is at most Body.From if the header
	// could differ, or if a linked object or another branch could replace the
	// function.
	//
	// Before it, every device sees the same tokens, and they name the same types,
	// constants and built-in functions. Only the precision of a floating-point value
	// may differ, where that moves no address. A floating-point constant whose value
	// may differ is a [Builtin]. All this assumes that the program is built with the
	// -D and -U options that it was read with.
	Varies int
	// UsesOptions reports that a -D option given at run time could change
	// something before Varies, if it defines a number.
	UsesOptions bool
}

// Var is a variable or a parameter. All uses of one share the same *Var.
type Var struct {
	Name string
	// Index is that of the token that names it in its declaration.
	Index int
	// Type is a pointer for a parameter that is declared as an array.
	Type *Type
	// Space is where the variable itself lies.
	Space Space
	// Shared reports a variable that outlives a call, or that other work-items see:
	// one at file scope, or one that is static or not in private memory.
	Shared bool
}
