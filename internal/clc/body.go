package clc

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// The limits of a function's body. A statement that passes one is a syntax.BadStmt.
const (
	// maxBodyNesting limits statements, brackets and operators inside one another.
	// Each "else if" and each label of a statement is one level.
	maxBodyNesting = 1024
	// maxExpressionHeight limits the levels in the tree of a whole expression, of
	// which a chain such as a+b+c has one for each operator.
	maxExpressionHeight = 1024
	maxBodyTokens       = 1 << 20
)

// header is one declaration or definition of a function.
type header struct {
	function *function
	// start and name are the indices of its first token and its name. end is the
	// index after its declarator, which is that of the brace if it defines the function.
	start, name, end int
	defines          bool
	// afterComma reports that it is not the first declarator of its declaration.
	afterComma bool
	typ        *typeNode

	// The rest is set by parser.signature. The tree has no Body at first.
	tree   *syntax.Function
	params []parameter
	// incomplete reports a parameter list that ends in "...", or that has an error.
	incomplete bool
	queued     bool
}

// bodyCache holds what the trees of a program share.
type bodyCache struct {
	types     syntax.Types
	treeTypes map[*typeNode]*syntax.Type
	typeNodes map[*syntax.Type]*typeNode
	fields    map[*syntax.Type]map[string]syntax.Field
	// queue lists the definitions that are called, and whose bodies are yet to be read.
	queue   []*header
	changes *variation.Changes
	// These cache parser.headersChange and parser.sharedDeclarationChange.
	declarationChanges map[int]variation.Change
	headerChanges      map[*function]variation.Change
	// mentions holds, by Sym, the span from the first token of that name to the last.
	mentions []variation.Span

	// These stand in for the parser's own while bodies are read, so that bodies use
	// up none of the limits of declarations.
	evaluator       expr.Evaluator
	membersSearched int
}

// bodyParser reads one function into a tree. An error is a call of lex.Fail, which
// the innermost statement recovers from.
type bodyParser struct {
	*parser
	header *header
	scopes blockScopes

	depth int // counts against maxBodyNesting
	// inExpression reports a statement that is inside an expression.
	inExpression bool
	// switchType is the type of the innermost switch's tag, or nil.
	switchType *syntax.Type
	doubts     doubts
}

// body returns the tree of a function, or nil if the program does not define it.
// The functions that it calls are read too.
func (p *parser) body(f *function) *syntax.Function {
	i := slices.IndexFunc(f.headers, func(h *header) bool { return h.defines && (f.body == 0 || h.end == f.body) })
	if i < 0 {
		return nil
	}
	h := f.headers[i]
	if h.queued {
		return h.tree
	}
	if p.bodies == nil {
		p.bodies = p.newBodyCache()
	}
	c, parts := p.bodies, p.parts
	p.swapLimits()
	// Callees wait in a queue, so that a long chain of calls needs no deep stack.
	p.enqueue(h)
	for len(c.queue) > 0 {
		next := c.queue[0]
		c.queue = c.queue[1:]
		p.readBody(next)
	}
	p.swapLimits()
	p.parts = parts
	return h.tree
}

func (p *parser) newBodyCache() *bodyCache {
	return &bodyCache{
		treeTypes:          map[*typeNode]*syntax.Type{},
		typeNodes:          map[*syntax.Type]*typeNode{},
		fields:             map[*syntax.Type]map[string]syntax.Field{},
		changes:            variation.NewChanges(p.unit, p.outline),
		headerChanges:      map[*function]variation.Change{},
		declarationChanges: map[int]variation.Change{},
		evaluator:          expr.Evaluator{Cursor: p.Cursor, Set: p.Set, Scope: p, SinglePrecision: p.SinglePrecision},
	}
}

// swapLimits exchanges the parser's cursor and counters with those for bodies.
func (p *parser) swapLimits() {
	c := p.bodies
	p.Evaluator, c.evaluator = c.evaluator, p.Evaluator
	p.membersSearched, c.membersSearched = c.membersSearched, p.membersSearched
}

// enqueue returns the tree of a definition, whose Body is read later.
func (p *parser) enqueue(h *header) *syntax.Function {
	if !h.queued {
		h.queued = true
		p.bodies.queue = append(p.bodies.queue, h)
	}
	return p.signature(h)
}

// signature reads the parameters and result of a function, in the scope of its
// own declaration.
func (p *parser) signature(h *header) *syntax.Function {
	if h.tree != nil {
		return h.tree
	}
	h.tree = &syntax.Function{Name: p.Set.Spelling(p.Tokens[h.name].Sym), Result: p.treeType(h.typ.elem.typeNode)}
	if h.defines && h.function.body == h.end {
		h.params = h.function.params
	} else {
		p.readParameters(h)
	}
	vars := make([]syntax.Var, len(h.params))
	h.tree.Params = make([]*syntax.Var, len(h.params))
	for i, param := range h.params {
		vars[i] = syntax.Var{Name: p.Set.Spelling(param.name.Sym), Index: param.nameIndex, Type: p.treeType(param.typeNode)}
		h.tree.Params[i] = &vars[i]
	}
	return h.tree
}

func (p *parser) readParameters(h *header) {
	caller, index, parts := p.inBody, p.Index, p.parts
	p.inBody, p.parts = p.newBodyParser(h), 0
	if caller != nil {
		p.inBody.depth = caller.depth
	}
	var f function
	err := lex.Try(func() { p.parameters(&f, h.typ.paramList) })
	h.params, h.incomplete = f.params, err != nil || f.err != nil
	p.inBody, p.Index, p.parts = caller, index, parts
}

func (p *parser) newBodyParser(h *header) *bodyParser {
	return &bodyParser{parser: p, header: h, scopes: blockScopes{start: h.name}, doubts: newDoubts(len(p.Tokens))}
}

func (p *parser) readBody(h *header) {
	b := p.newBodyParser(h)
	p.inBody, p.Index, p.parts = b, h.end, 0
	for i, param := range h.params {
		if param.nameIndex >= 0 {
			p.declare(param.name.Sym, &symbol{name: param.nameIndex, err: errNotConstant, variable: h.tree.Params[i]})
		}
	}
	if h.incomplete {
		b.doubt(h.end)
	}
	h.tree.Body = b.compoundStatement(h.end)
	p.inBody = nil
	b.findVariation()
}

// nest counts one level of nesting, and checks the limits. The caller decrements
// b.depth when it returns.
func (b *bodyParser) nest() {
	b.depth++
	if b.depth > maxBodyNesting {
		lex.Fail(b.Peek(0).Pos, "nesting is deeper than the limit of %d", maxBodyNesting)
	}
	if b.isPastTokenLimit() {
		lex.Fail(b.Peek(0).Pos, "the function is longer than the limit of %d tokens", maxBodyTokens)
	}
}

func (b *bodyParser) isPastTokenLimit() bool { return b.Index-b.header.end > maxBodyTokens }
