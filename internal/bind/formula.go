package bind

import (
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// constantScope is the [launchexpr.Scope] of an expression that does not depend on a
// launch. It holds the exported constants and the tuned macros.
type constantScope struct {
	binder *binder
	params []clc.Param // of the kernel that the expression is for, if any
	what   string      // the expression, for messages
}

func (s constantScope) Value(name launchexpr.Span, fields []launchexpr.Span) (launchexpr.Expr, error) {
	if i := s.binder.program.TunableIndex(name.Text); i >= 0 && len(fields) == 0 {
		return &launchexpr.Macro{Index: i}, nil
	}
	c := s.binder.consts[name.Text]
	if c == nil && !s.declaredInC(name.Text) {
		c = s.binder.constsByGoName[name.Text]
	}
	if c == nil || len(fields) > 0 {
		text := name.Text
		for _, field := range fields {
			text += "." + field.Text
		}
		return nil, s.notConstant(name, text)
	}
	return &launchexpr.Const{Name: c.Name, Common: launchexpr.Common{Value: GoValue(c)}}, nil
}

// declaredInC reports whether name is a parameter, macro or enumerator. Such a
// name is never taken for the Go name of another constant.
func (s constantScope) declaredInC(name string) bool {
	isParam := slices.ContainsFunc(s.params, func(p clc.Param) bool { return p.Name == name })
	return isParam || s.binder.program.HasConst(name)
}

func (s constantScope) Pointer(name launchexpr.Span) (int, error) {
	return 0, s.notConstant(name, name.Text)
}

func (s constantScope) Image(_ string, name launchexpr.Span) (int, error) {
	return 0, s.notConstant(name, name.Text)
}

func (s constantScope) LaunchSize(call launchexpr.Span) error { return s.notConstant(call, call.Text) }

func (s constantScope) notConstant(at launchexpr.Span, text string) error {
	return at.Errorf("%s is not an exported constant; %s is made of numbers and names given to //clbindgen:const or //clbindgen:tune", text, s.what)
}

var unaryOperators = map[token.Token]string{token.SUB: tuning.Negate, token.XOR: tuning.Invert, token.NOT: tuning.Not}

// formulaOf returns an expression of a constantScope as the runtime evaluates it.
func formulaOf(e launchexpr.Expr, written launchexpr.Span) (f spec.Formula, err error) {
	launchexpr.Walk(e, func(e launchexpr.Expr) {
		if info := e.Info(); info.Type != launchexpr.Int && info.Type != launchexpr.Bool {
			err = info.Errorf("%s is not an integer, as all that meets a tuned macro must be", info.Text)
		}
	})
	if err != nil {
		return f, err
	}
	return spec.Formula{Text: written.Text, Postfix: strings.Join(appendPostfix(nil, e), " ")}, nil
}

func appendPostfix(words []string, e launchexpr.Expr) []string {
	if value := e.Info().Value; value != nil {
		if constant.Sign(value) < 0 {
			return append(words, constant.UnaryOp(token.SUB, value, 0).ExactString(), tuning.Negate)
		}
		return append(words, value.ExactString())
	}
	switch e := e.(type) {
	case *launchexpr.Unary:
		words = appendPostfix(words, e.X)
		if e.Op != token.ADD {
			words = append(words, unaryOperators[e.Op])
		}
	case *launchexpr.Binary:
		words = append(appendPostfix(appendPostfix(words, e.X), e.Y), e.Op.String())
	case *launchexpr.MinMax:
		words = appendPostfix(words, e.Args[0])
		for _, arg := range e.Args[1:] {
			words = append(appendPostfix(words, arg), map[string]string{"min": tuning.Min, "max": tuning.Max}[e.Func])
		}
	case *launchexpr.Macro:
		words = append(words, e.Text)
	}
	return words
}
