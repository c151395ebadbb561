package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// maxParts limits the total number of declarators, pointers, array dimensions,
// enumerators and errors in a program.
const maxParts = 1 << 19

// parser reads the declarations at file scope. It skips function bodies, until
// [parser.body] asks for one.
//
// An error in a type is stored with that type, and is reported only if a kernel
// takes the type.
type parser struct {
	expr.Evaluator
	unit  *cpp.Unit
	match []int32 // for each bracket, the index of the matching one

	builtins  map[string]*typeNode
	symbols   map[lex.Sym]*symbol
	tags      map[lex.Sym]*typeNode
	functions map[lex.Sym]*function
	kernels   []*function
	// unreadFunctions holds the functions that a declaration with an error may declare.
	unreadFunctions map[lex.Sym]bool
	// membersNamedByLine holds the names of members that are made from __LINE__.
	membersNamedByLine map[lex.Sym]bool
	outline            variation.Outline
	variation          *variation.Analysis
	// strictVariation is made when the first guard is found.
	strictVariation *variation.Analysis
	guards          *guard.Program

	// inBody is set while the parameters or body of a function are read into a tree.
	inBody *bodyParser
	bodies *bodyCache

	// These count against maxParts, maxMembersSearched and maxSignatureBytes.
	parts, membersSearched, signatureBytes int
}

func newParser(u *cpp.Unit) *parser {
	p := &parser{
		unit: u, builtins: map[string]*typeNode{}, symbols: map[lex.Sym]*symbol{},
		tags: map[lex.Sym]*typeNode{}, functions: map[lex.Sym]*function{}, membersNamedByLine: map[lex.Sym]bool{},
		unreadFunctions: map[lex.Sym]bool{},
	}
	p.Set, p.Scope, p.SinglePrecision = u.Set, p, u.SinglePrecision
	return p
}

// countPart counts one part of a declaration against maxParts.
func (p *parser) countPart() {
	p.parts++
	if p.parts > maxParts {
		lex.Fail(p.Peek(0).Pos, "the declarations have more than the limit of %d parts", maxParts)
	}
}
