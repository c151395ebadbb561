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

// Header is one declaration or definition of a function.
type Header struct {
	function *Function
	// Start and NameIndex are the indices of its first token and its name. End is the
	// index after its declarator, which is that of the brace if it defines the function.
	Start, NameIndex, End int
	Defines               bool
	// afterComma reports that it is not the first declarator of its declaration.
	afterComma bool
	Type       *TypeNode

	// The rest is set by Parser.signature. The tree has no Body at first.
	Tree   *syntax.Function
	params []Parameter
	// incomplete reports a parameter list that ends in "...", or that has an error.
	incomplete bool
	queued     bool
}

// bodyCache holds what the trees of a program share.
type bodyCache struct {
	types     syntax.Types
	treeTypes map[*TypeNode]*syntax.Type
	typeNodes map[*syntax.Type]*TypeNode
	fields    map[*syntax.Type]map[string]syntax.Field
	// queue lists the definitions that are called, and whose bodies are yet to be read.
	queue   []*Header
	changes *variation.Changes
	// These cache Parser.headersChange and Parser.sharedDeclarationChange.
	declarationChanges map[int]variation.Change
	headerChanges      map[*Function]variation.Change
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
	*Parser
	header *Header
	scopes blockScopes

	depth int // counts against maxBodyNesting
	// inExpression reports a statement that is inside an expression.
	inExpression bool
	// switchType is the type of the innermost switch's tag, or nil.
	switchType *syntax.Type
	doubts     doubts
}

// Body returns the tree of a function, or nil if the program does not define it.
// The functions that it calls are read too.
func (p *Parser) Body(f *Function) *syntax.Function {
	i := slices.IndexFunc(f.Headers, func(h *Header) bool { return h.Defines && (f.BodyIndex == 0 || h.End == f.BodyIndex) })
	if i < 0 {
		return nil
	}
	h := f.Headers[i]
	if h.queued {
		return h.Tree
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
	return h.Tree
}

func (p *Parser) newBodyCache() *bodyCache {
	return &bodyCache{
		treeTypes:          map[*TypeNode]*syntax.Type{},
		typeNodes:          map[*syntax.Type]*TypeNode{},
		fields:             map[*syntax.Type]map[string]syntax.Field{},
		changes:            variation.NewChanges(p.Unit, p.Outline),
		headerChanges:      map[*Function]variation.Change{},
		declarationChanges: map[int]variation.Change{},
		evaluator:          expr.Evaluator{Cursor: p.Cursor, Set: p.Set, Scope: p, SinglePrecision: p.SinglePrecision},
	}
}

// swapLimits exchanges the parser's cursor and counters with those for bodies.
func (p *Parser) swapLimits() {
	c := p.bodies
	p.Evaluator, c.evaluator = c.evaluator, p.Evaluator
	p.membersSearched, c.membersSearched = c.membersSearched, p.membersSearched
}

// enqueue returns the tree of a definition, whose Body is read later.
func (p *Parser) enqueue(h *Header) *syntax.Function {
	if !h.queued {
		h.queued = true
		p.bodies.queue = append(p.bodies.queue, h)
	}
	return p.signature(h)
}

// signature reads the parameters and result of a function, in the scope of its
// own declaration.
func (p *Parser) signature(h *Header) *syntax.Function {
	if h.Tree != nil {
		return h.Tree
	}
	h.Tree = &syntax.Function{Name: p.Set.Spelling(p.Tokens[h.NameIndex].Sym), Result: p.treeType(h.Type.Base.TypeNode)}
	if h.Defines && h.function.BodyIndex == h.End {
		h.params = h.function.Params
	} else {
		p.readParameters(h)
	}
	vars := make([]syntax.Var, len(h.params))
	h.Tree.Params = make([]*syntax.Var, len(h.params))
	for i, param := range h.params {
		vars[i] = syntax.Var{Name: p.Set.Spelling(param.name.Sym), Index: param.nameIndex, Type: p.treeType(param.TypeNode)}
		h.Tree.Params[i] = &vars[i]
	}
	return h.Tree
}

func (p *Parser) readParameters(h *Header) {
	caller, index, parts := p.inBody, p.Index, p.parts
	p.inBody, p.parts = p.newBodyParser(h), 0
	if caller != nil {
		p.inBody.depth = caller.depth
	}
	var f Function
	err := lex.Try(func() { p.parameters(&f, h.Type.ParamList) })
	h.params, h.incomplete = f.Params, err != nil || f.err != nil
	p.inBody, p.Index, p.parts = caller, index, parts
}

func (p *Parser) newBodyParser(h *Header) *bodyParser {
	return &bodyParser{Parser: p, header: h, scopes: blockScopes{start: h.NameIndex}, doubts: newDoubts(len(p.Tokens))}
}

func (p *Parser) readBody(h *Header) {
	b := p.newBodyParser(h)
	p.inBody, p.Index, p.parts = b, h.End, 0
	for i, param := range h.params {
		if param.nameIndex >= 0 {
			p.declare(param.name.Sym, &symbol{name: param.nameIndex, err: errNotConstant, variable: h.Tree.Params[i]})
		}
	}
	if h.incomplete {
		b.doubt(h.End)
	}
	h.Tree.Body = b.compoundStatement(h.End)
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

func (b *bodyParser) isPastTokenLimit() bool { return b.Index-b.header.End > maxBodyTokens }
