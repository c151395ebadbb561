package launchexpr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Error is a fault at some place in the text that was parsed.
type Error struct {
	// Offset is in bytes.
	Offset int
	Msg    string
}

func (e *Error) Error() string { return e.Msg }

// Errorf returns an [*Error] at the start of s.
func (s Span) Errorf(format string, args ...any) error {
	return &Error{Offset: s.Offset, Msg: fmt.Sprintf(format, args...)}
}

// List is a list of expressions whose names are not yet resolved.
type List struct {
	text  string
	exprs []ast.Expr
}

// Go's parser reads a list only as the arguments of a call, so the text is put
// inside one. textStart is the position that its first byte then has.
const (
	callStart = "f("
	textStart = token.Pos(1 + len(callStart))
)

// Parse reads expressions that are separated by commas. The error is an [*Error].
func Parse(text string) (*List, error) {
	const notGo = "not a Go expression"
	e, err := parser.ParseExprFrom(token.NewFileSet(), "", callStart+maskKeywordsAndComments(text)+")", parser.SkipObjectResolution)
	var faults scanner.ErrorList
	if errors.As(err, &faults) && len(faults) > 0 {
		offset := faults[0].Pos.Offset - len(callStart)
		if offset >= len(text) {
			return nil, &Error{Offset: len(text), Msg: notGo + ": it ends too early"}
		}
		return nil, &Error{Offset: offset, Msg: notGo + ": " + strings.TrimSuffix(faults[0].Msg, " in argument list")}
	}
	// Text such as "a) + g(b" parses too, but not as the call that it was put in.
	call, ok := e.(*ast.CallExpr)
	if !ok || call.Lparen != textStart-1 || call.Ellipsis.IsValid() {
		return nil, &Error{Msg: notGo}
	}
	return &List{text: text, exprs: call.Args}, nil
}

// maskKeywordsAndComments blanks out comments, and turns Go's keywords, which
// are good names in C, into identifiers. Every offset stays the same, so names
// can be read from the original text.
func maskKeywordsAndComments(text string) string {
	out := []byte(text)
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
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

// Len returns the number of expressions.
func (l *List) Len() int { return len(l.exprs) }

// Span returns expression i as it was written.
func (l *List) Span(i int) Span { return l.span(l.exprs[i]) }

// Name returns the name that expression i consists of, apart from parentheses, or "".
func (l *List) Name(i int) string {
	if name, ok := ast.Unparen(l.exprs[i]).(*ast.Ident); ok {
		return l.span(name).Text
	}
	return ""
}

// IsBinary reports whether expression i is written as a binary operation, with
// no parentheses around it.
func (l *List) IsBinary(i int) bool {
	_, ok := l.exprs[i].(*ast.BinaryExpr)
	return ok
}

// Calls reports whether any of the expressions calls a function.
func (l *List) Calls(function string) bool {
	for _, e := range l.exprs {
		for n := range ast.Preorder(e) {
			if call, ok := n.(*ast.CallExpr); ok && l.span(call.Fun).Text == function {
				return true
			}
		}
	}
	return false
}

// Mentions reports whether any of the expressions has a name in it.
func (l *List) Mentions(name string) bool { return slices.Contains(l.Names(), name) }

// Names returns every name in the expressions, with those of fields and functions.
func (l *List) Names() (names []string) {
	for _, e := range l.exprs {
		for n := range ast.Preorder(e) {
			if _, ok := n.(*ast.Ident); ok {
				names = append(names, l.span(n).Text)
			}
		}
	}
	return names
}

// Operations counts the operators, the fields selected and the arguments of
// functions. The cost of checking and compiling the list is proportional to it.
func (l *List) Operations() int {
	count := 0
	for _, e := range l.exprs {
		for n := range ast.Preorder(e) {
			switch n := n.(type) {
			case *ast.UnaryExpr, *ast.BinaryExpr, *ast.SelectorExpr:
				count++
			case *ast.CallExpr:
				count += len(n.Args)
			}
		}
	}
	return count
}

func (l *List) span(n ast.Node) Span {
	start, end := int(n.Pos()-textStart), int(n.End()-textStart)
	return Span{Text: l.text[start:end], Offset: start}
}
