package gen

import (
	"errors"
	"go/ast"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/clbindgen/clbindgen/parser"
)

// maxDirective bounds a directive's arguments, in bytes. The checks that guard
// an expression repeat parts of it.
const maxDirective = 1000

// An exprList is the parsed arguments of a directive.
type exprList struct {
	parser.Directive
	exprs []ast.Expr
}

// The arguments are parsed as those of a call, in a file set of their own.
const (
	callStart = "f("
	argsBase  = token.Pos(1 + len(callStart))
)

// at returns the place in the user's file.
func (l *exprList) at(p token.Pos) parser.Pos {
	pos := l.ArgsPos
	pos.Col += min(int(p-argsBase), len(l.Args))
	return pos
}

// text returns a node as the user wrote it.
func (l *exprList) text(n ast.Node) string { return l.Args[n.Pos()-argsBase : n.End()-argsBase] }

// parseExprs parses from one to limit expressions. It returns nil after a fault.
func parseExprs(d parser.Directive, limit int, errs *faults) *exprList {
	if len(d.Args) > maxDirective {
		errs.at(d.Pos, "//clbindgen:%s is longer than the limit of %d bytes", d.Name, maxDirective)
		return nil
	}
	l := &exprList{Directive: d}
	e, err := goparser.ParseExprFrom(token.NewFileSet(), "", callStart+disarm(d.Args)+")", goparser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(err, &list) && len(list) > 0 {
		pos, msg := token.Pos(1+list[0].Pos.Offset), list[0].Msg
		if int(pos-argsBase) >= len(d.Args) {
			msg = "it ends too early"
		}
		errs.at(l.at(pos), "//clbindgen:%s is not a Go expression: %s", d.Name, strings.TrimSuffix(msg, " in argument list"))
		return nil
	}
	call, ok := e.(*ast.CallExpr)
	switch {
	case !ok || call.Lparen != argsBase-1 || call.Ellipsis.IsValid():
		errs.at(d.ArgsPos, "//clbindgen:%s is not a Go expression", d.Name)
	case limit == 1 && len(call.Args) != 1:
		errs.at(d.Pos, "//clbindgen:%s takes one condition; join several with &&", d.Name)
	case len(call.Args) == 0 || len(call.Args) > limit:
		errs.at(d.Pos, "//clbindgen:%s takes one to three sizes, separated by commas", d.Name)
	default:
		l.exprs = call.Args
		return l
	}
	return nil
}

// disarm blanks out comments, and turns Go's keywords, which are good names in
// C, into identifiers. Every offset stays, so names are read from the original.
func disarm(args string) string {
	out := []byte(args)
	file := token.NewFileSet().AddFile("", -1, len(args))
	var s scanner.Scanner
	s.Init(file, []byte(args), nil, scanner.ScanComments)
	for {
		pos, tok, lit := s.Scan()
		switch at := file.Offset(pos); {
		case tok == token.EOF:
			return string(out)
		case tok == token.COMMENT:
			copy(out[at:], strings.Repeat(" ", len(lit)))
		case tok.IsKeyword():
			out[at] = '_'
		}
	}
}
