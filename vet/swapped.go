package vet

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// A slot is a parameter or field, with the argument that it is given.
type slot struct {
	index          int
	param          *types.Var
	arg            ast.Expr
	wanted, called label
}

func (c checker) checkCallOrder(call call) {
	params := slices.Collect(call.signature.Params().Variables())
	if call.signature.Variadic() {
		params = params[:len(params)-1]
	}
	if len(call.Args) < len(params) {
		return // f(g())
	}
	for _, ring := range c.misplaced(params, call.Args, call.Lparen) {
		if !c.pingPong(call, ring) {
			c.reportOrder(call.name(), ring)
		}
	}
}

// checkLiteralOrder checks a struct of arguments that is written without its fields' names.
func (c checker) checkLiteralOrder(literal *ast.CompositeLit) {
	named, fields, launch := argsStruct(c.TypesInfo.TypeOf(literal))
	if launch == nil || len(literal.Elts) == 0 || is[*ast.KeyValueExpr](literal.Elts[0]) {
		return
	}
	for _, ring := range c.misplaced(fields, literal.Elts, literal.Lbrace) {
		c.reportOrder(named.Obj().Name(), ring)
	}
}

// misplaced returns rings of slots in which each argument belongs in the next
// slot. One odd name is not enough: a stage's dst is often the next one's src.
func (c checker) misplaced(params []*types.Var, args []ast.Expr, open token.Pos) (rings [][]*slot) {
	var free []*slot
	for i, param := range params {
		s := &slot{i, param, args[i], label{}.then(param.Name()), c.label(args[i])}
		if len(s.called.all) > 0 && !c.vouched(s, open) {
			free = append(free, s)
		}
		open = s.arg.End()
	}
	for len(free) > 0 {
		ring := c.shortestRing(free[0], free[1:])
		if ring != nil {
			rings = append(rings, ring)
		}
		free = slices.DeleteFunc(free[1:], func(s *slot) bool { return slices.Contains(ring, s) })
	}
	return rings
}

func (c checker) shortestRing(first *slot, others []*slot) []*slot {
	seen := map[*slot]bool{}
	for paths := [][]*slot{{first}}; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		last := path[len(path)-1]
		if c.belongs(last, first) {
			return path
		}
		for _, next := range others {
			if !seen[next] && c.belongs(last, next) {
				seen[next] = true
				paths = append(paths, append(slices.Clone(path), next))
			}
		}
	}
	return nil
}

// belongs reports whether from's argument is better named for the other slot
// than for its own, and than the argument that is there.
func (c checker) belongs(from, to *slot) bool {
	if likeness(from.called, to.wanted) <= max(likeness(from.called, from.wanted), likeness(to.called, to.wanted)) {
		return false
	}
	// In uint32(h), int32(w) it is the operands that have changed places.
	converted := c.unconverted(to.arg) != ast.Unparen(to.arg)
	return types.AssignableTo(c.TypesInfo.TypeOf(from.arg), to.param.Type()) ||
		converted && types.ConvertibleTo(c.TypesInfo.TypeOf(c.unconverted(from.arg)), to.param.Type())
}

// vouched reports whether a comment between after and the argument names its parameter.
func (c checker) vouched(s *slot, after token.Pos) bool {
	i, _ := slices.BinarySearchFunc(c.file.Comments, after, func(g *ast.CommentGroup, pos token.Pos) int { return int(g.Pos() - pos) })
	for _, group := range c.file.Comments[i:] {
		if group.Pos() > s.arg.Pos() {
			break
		}
		if strings.EqualFold(strings.Trim(group.Text(), " \n=:"), s.param.Name()) {
			return true
		}
	}
	return false
}

// pingPong reports whether two buffers or images change places on purpose: the
// loop around the call also passes them the other way round.
func (c checker) pingPong(call call, ring []*slot) bool {
	if isNumber(ring[0].param.Type()) || len(ring) != 2 || call.callee == nil {
		return false
	}
	for loop := range call.at.Enclosing((*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)) {
		for at := range loop.Preorder((*ast.CallExpr)(nil)) {
			other, _ := c.command(at)
			if other.callee == call.callee && len(other.Args) == len(call.Args) &&
				types.ExprString(other.Args[ring[0].index]) == types.ExprString(ring[1].arg) &&
				types.ExprString(other.Args[ring[1].index]) == types.ExprString(ring[0].arg) {
				return true
			}
		}
	}
	return false
}

// isNumber takes a type parameter for a number, as that of a generic launch function is.
func isNumber(t types.Type) bool {
	_, basic := t.Underlying().(*types.Basic)
	_, generic := types.Unalias(t).(*types.TypeParam)
	return basic || generic
}

func (c checker) reportOrder(callee string, ring []*slot) {
	var gets []string
	for _, s := range slices.SortedFunc(slices.Values(ring), func(a, b *slot) int { return a.index - b.index }) {
		gets = append(gets, types.ExprString(c.unconverted(s.arg))+" for "+s.param.Name())
	}
	first := ring[0]
	c.Report(analysis.Diagnostic{
		Pos: first.arg.Pos(), End: first.arg.End(), Category: "swapped",
		Message: fmt.Sprintf("arguments look swapped: %s gets %s; if that is meant, write /* %s */ before %s",
			callee, joinWithAnd(gets), first.param.Name(), types.ExprString(first.arg)),
		SuggestedFixes: c.reorder(ring),
	})
}

// reorder suggests moving each argument to the next slot, if the result compiles
// and the order of evaluation cannot matter.
func (c checker) reorder(ring []*slot) []analysis.SuggestedFix {
	var edits []analysis.TextEdit
	for i, from := range ring {
		to := ring[(i+1)%len(ring)]
		var text strings.Builder
		if !types.AssignableTo(c.TypesInfo.TypeOf(from.arg), to.param.Type()) || c.hasEffects(from.arg) ||
			format.Node(&text, c.Fset, from.arg) != nil {
			return nil
		}
		edits = append(edits, analysis.TextEdit{Pos: to.arg.Pos(), End: to.arg.End(), NewText: []byte(text.String())})
	}
	return []analysis.SuggestedFix{{Message: "Put the arguments in the parameters' order", TextEdits: edits}}
}

func (c checker) hasEffects(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node := node.(type) {
		case *ast.CallExpr:
			if !c.TypesInfo.Types[node.Fun].IsType() && !c.isLen(node) {
				return true
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}
