package variation

import "github.com/clbindgen/clbindgen/internal/clc/lex"

// Outline lists what a program declares at file scope, in order.
type Outline struct {
	Functions, Prototypes []Decl
	Names                 []Name
}

// Span is the tokens whose indices are in [From, To).
type Span struct{ From, To int }

// Decl is the definition or a prototype of a function.
type Decl struct {
	Name lex.Sym
	// Span starts at the name.
	Span
	// Start is the index of its first token, and Body that of its opening brace. For a
	// prototype, Body is the end of the span.
	Start, Body int
}

// Name is a typedef, variable, enumerator or defined tag.
type Name struct {
	Sym lex.Sym
	// Span covers the whole declaration, which several names may share.
	Span
}
