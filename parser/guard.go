package parser

import (
	"math"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/variation"
)

// prover looks for a kernel's guard: the comparisons of global ids with parameters
// that make every work-item past the bounds do nothing. It reads the body from the
// top, until it meets a statement that may have a side effect.
type prover struct {
	*parser
	values  map[lex.Sym]abstractValue // the parameters and variables in scope
	bounds  [3]*Bound                 // by dimension
	idsRead [3]bool                   // the dimensions that get_global_id was called for

	// guardEnd is the index after the last comparison that gave a bound, and
	// idsReadByGuard is idsRead as it was there.
	guardEnd       int
	idsReadByGuard [3]bool

	// guardedStatements lists the statements of the form "if (i < n) statement".
	guardedStatements []guardedStatement
	// conditions lists the conditions read, each with its "return" if it has one.
	conditions []variation.Span
}

// guardedStatement is the statement in "if (i < n) statement", where the if is the
// last thing that its block does.
type guardedStatement struct {
	statement variation.Span
	ifIndex   int // the index of the keyword
	blockEnd  int // the index of the end of the enclosing block
}

// proveGuard returns the bounds that a kernel's guard sets, or nil if there is no
// proof.
func (p *parser) proveGuard(f *function) []Bound {
	g := &prover{parser: p, values: map[lex.Sym]abstractValue{}}
	for i, param := range f.params {
		if param.form == pointerForm && param.elem.space == Local {
			return nil
		}
		v := abstractValue{}
		if param.isInteger() {
			v = abstractValue{kind: paramValue, index: i, limit: param.maxValue()}
		}
		g.values[param.name.Sym] = v
	}
	end := int(p.match[f.body])
	p.Index = f.body + 1
	parts := p.parts
	// A syntax error only ends the search. The bounds found before it stand.
	_ = lex.Try(func() { g.block(end) })
	p.parts = parts // Function bodies do not count against maxParts.

	bounds := g.completeBounds()
	if bounds == nil || !g.holdsEverywhere(f, bounds, end) {
		return nil
	}
	if !g.allowsRounding(f, bounds, end) {
		for i := range bounds {
			bounds[i].MaxID = 0
		}
	}
	return bounds
}

// completeBounds returns the bounds in order of dimension. It returns nil if a
// dimension is skipped, or if an id was read that has no bound.
func (g *prover) completeBounds() []Bound {
	var bounds []Bound
	for dim, b := range g.bounds {
		switch {
		case b != nil && dim == len(bounds):
			bounds = append(bounds, *b)
		case b != nil, g.idsReadByGuard[dim]:
			return nil
		}
	}
	return bounds
}

// block reads statements up to index end, and stops at the first that may have a
// side effect.
func (g *prover) block(end int) {
	g.Enter()
	defer g.Leave()
	for g.Index < end {
		t := g.Peek(0)
		switch {
		case g.Accept(';'):
		case g.word(t) == "if":
			if !g.ifStatement(end) {
				return
			}
		case g.isType(t):
			if !g.localDeclaration() {
				return
			}
		case !g.assignment():
			return
		}
	}
}

// onlyReturns reports whether [from, end) holds nothing but "return" and
// semicolons.
func (g *prover) onlyReturns(from, end int) bool {
	for ; from < end; from++ {
		if t := g.Tokens[from]; t.Sym != ';' && g.word(t) != "return" {
			return false
		}
	}
	return from == end
}

// ifStatement reads an if statement in a block that ends at index end. A guard has
// one of two forms: "if (condition) return;", or an if around all the rest of the
// block. It reports whether the statements after it should be read too.
func (g *prover) ifStatement(end int) bool {
	open := g.Index + 1
	if g.tokenAt(open).Sym != '(' {
		return false
	}
	body := g.skipToken(open)
	after := g.statementEnd(body)
	if g.word(g.tokenAt(after)) == "else" || after > end {
		return false
	}
	first, last := body, after
	if g.Tokens[body].Sym == '{' {
		first, last = body+1, after-1
	}
	if g.word(g.Tokens[first]) == "return" && g.onlyReturns(first, last) {
		g.conditions = append(g.conditions, variation.Span{From: open, To: after})
		ok := g.condition(open+1, body-1, false)
		g.Index = after
		return ok
	}
	if g.onlyReturns(after, end) {
		g.guardedStatements = append(g.guardedStatements, guardedStatement{variation.Span{From: body, To: after}, open - 1, end})
		g.conditions = append(g.conditions, variation.Span{From: open, To: body})
		ok := g.condition(open+1, body-1, true)
		g.Index = first
		if ok {
			g.block(last)
		}
	}
	return false
}

// statementEnd returns the index after the statement that starts at an index.
func (g *prover) statementEnd(at int) int {
	g.Enter()
	defer g.Leave()
	switch t := g.tokenAt(at); g.word(t) {
	case "if":
		end := g.statementEnd(g.skipToken(at + 1))
		if g.word(g.tokenAt(end)) == "else" {
			return g.statementEnd(end + 1)
		}
		return end
	case "for", "while", "switch", "__attribute":
		return g.statementEnd(g.skipToken(at + 1))
	case "do":
		at = g.statementEnd(at + 1)
	default:
		if t.Sym == '{' {
			return g.skipToken(at)
		}
		if g.tokenAt(at+1).Sym == ':' || g.word(t) == "case" {
			lex.Fail(t.Pos, "a label")
		}
	}
	end := g.findEither(at, ';', ';')
	if g.tokenAt(end).Sym != ';' {
		lex.Fail(g.tokenAt(end).Pos, "no statement")
	}
	return end + 1
}

// condition records the bounds in the condition [from, to), and reports whether it
// is free of side effects. continuesIfTrue says which result lets a work-item go
// on to the kernel's work.
func (g *prover) condition(from, to int, continuesIfTrue bool) bool {
	g.Enter()
	defer g.Leave()
	from, to = g.stripParens(from, to)
	connective := lex.OrOr
	if continuesIfTrue {
		connective = lex.AndAnd
	}
	op, at := g.topLevelOperator(from, to)
	switch {
	case op == connective:
		for from < to {
			end := from
			for end < to && g.Tokens[end].Sym != connective {
				end = g.skipToken(end)
			}
			if !g.condition(from, end, continuesIfTrue) {
				return false
			}
			from = end + 1
		}
		return true
	case op == 0 && from < to && g.Tokens[from].Sym == '!':
		return g.condition(from+1, to, !continuesIfTrue)
	case continuesIfTrue && op == '<', !continuesIfTrue && op == lex.GreaterEq:
		return g.recordBound(g.evaluate(from, at), g.evaluate(at+1, to), to) || g.isPure(from, to)
	case continuesIfTrue && op == '>', !continuesIfTrue && op == lex.LessEq:
		return g.recordBound(g.evaluate(at+1, to), g.evaluate(from, at), to) || g.isPure(from, to)
	}
	return g.isPure(from, to)
}

// recordBound records that only work-items with x < n continue, if x is an id with
// no bound yet and n is a parameter. It reports whether it did. end is the index
// after the comparison.
func (g *prover) recordBound(x, n abstractValue, end int) bool {
	if x.kind != globalID || n.kind != paramValue || g.bounds[x.index] != nil {
		return false
	}
	g.bounds[x.index] = &Bound{n.index, x.limit}
	g.guardEnd, g.idsReadByGuard = end, g.idsRead
	return true
}

// topLevelOperator returns the binary operator of lowest precedence in [from, to),
// outside brackets, and the index where it last occurs. op is 0 if there is none.
func (g *prover) topLevelOperator(from, to int) (op lex.Sym, at int) {
	lowest := math.MaxInt
	for i := from; i < to; i = g.skipToken(i) {
		t := g.Tokens[i]
		// Precedence is 0 for assignments, commas and ?:, which are indeed the lowest.
		precedence := expr.Precedence(t.Sym)
		if !isPartOfOperand(t) && precedence <= lowest {
			op, at, lowest = t.Sym, i, precedence
		}
	}
	return op, at
}

// isPartOfOperand reports whether a token cannot be an operator between two operands.
func isPartOfOperand(t lex.Token) bool {
	switch t.Sym {
	case '!', '~', '.', lex.Arrow:
		return true
	}
	return t.Kind != lex.Punct || t.DepthChange() != 0
}

// localDeclaration reads a declaration of variables, and reports whether it is free
// of side effects.
func (g *prover) localDeclaration() bool {
	end := g.findEither(g.Index, ';', ';')
	for _, t := range g.Tokens[g.Index:end] {
		switch g.word(t) {
		case "struct", "union", "enum", "typedef", "static", "extern", "local", "__attribute", "__typeof", "typeof", "__asm":
			return false
		}
	}
	s := g.specifiers()
	if s.layoutUnknown || !g.variation.IndependentOfGroup(variation.Span{From: s.start, To: g.Index}) {
		return false
	}
	for more := true; more; more = g.Accept(',') {
		d := g.declarator(s, true)
		if d.layoutUnknown {
			return false
		}
		name := g.Tokens[d.name].Sym
		v := abstractValue{}
		if g.isInvariantType(s.baseTypedef) {
			v.declaredType = d.typeNode
		}
		g.values[name] = v
		if g.Accept('=') && !g.assign(name) {
			return false
		}
	}
	return g.Accept(';')
}

// assignment reads "variable = value;", and reports whether it has no other effect.
func (g *prover) assignment() bool {
	name := g.Next().Sym
	v := g.values[name]
	if v.declaredType == nil || v.kind != unknownValue {
		return false
	}
	return g.Accept('=') && g.assign(name) && g.Accept(';')
}

// assign reads the value given to a variable, and reports whether it is free of
// side effects.
func (g *prover) assign(name lex.Sym) bool {
	from, to := g.Index, g.findEither(g.Index, ',', ';')
	t := g.values[name].declaredType
	v := g.evaluate(from, to)
	if g.tokenAt(from).Sym == '{' && g.skipToken(from) == to {
		v = g.vectorLiteral(t, from)
	}
	g.Index = to
	if v.kind == unknownValue && !g.isPure(from, to) {
		return false
	}
	v = v.convert(t)
	v.declaredType = t
	g.values[name] = v
	return true
}
