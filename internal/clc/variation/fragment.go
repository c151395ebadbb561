package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// fragment is a run of tokens to scan: preprocessed code, a macro's body or skipped
// text.
type fragment struct {
	toks     []lex.Token
	macro    *cpp.Macro // the macro whose body the tokens are, if any
	expanded bool       // the tokens are the preprocessor's output
}

// is reports whether there is a token at i, and it is sym.
func (x fragment) is(i int, sym lex.Sym) bool {
	return 0 <= i && i < len(x.toks) && x.toks[i].Sym == sym
}

// isName reports whether the token at i is an identifier other than a parameter
// of the macro.
func (x fragment) isName(i int) bool {
	if x.macro != nil && x.macro.IsParam(i) {
		return false
	}
	return x.toks[i].Kind == lex.Ident
}

// isCalled reports whether the identifier at i is called, as in "f(x)" or "(f)(x)".
// A statement that is a single identifier counts too, because it can only be a
// macro.
func (x fragment) isCalled(i int) bool {
	next := i + 1
	for open := i - 1; x.is(open, '(') && x.is(next, ')'); open-- {
		next++
	}
	if x.is(next, '(') {
		return true
	}
	startsStatement := x.is(i-1, ';') || x.is(i-1, '{')
	return startsStatement && x.is(next, ';')
}

// isBlockVariable reports whether the identifier at i is declared as a block, which
// OpenCL C 2.0 calls like a function: "int (^f)(int)" or "f = ^{...}".
func (x fragment) isBlockVariable(i int) bool {
	if x.is(i-2, '(') && x.is(i-1, '^') {
		return true
	}
	return x.is(i+1, '=') && x.is(i+2, '^')
}
