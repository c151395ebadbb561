package instrument

import (
	"regexp"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// findGapsInCall adds a gap for what a call may reach, and its checks do not cover.
func (s *Survey) findGapsInCall(f *function, x *syntax.Call) {
	for _, arg := range x.Args {
		if !isSampler(arg.Type()) {
			continue
		}
		if _, isKnown := s.modeOf(f, arg); !isKnown {
			s.addGap(f, x, "the address mode of %s is not known", s.plain.forMessage(arg))
		}
	}
	switch callee := builtin.Called(x); {
	case callee.Is(builtin.ImageRead|builtin.ImageWrite) && isCheckable(x) && namesLevelOrSample(x):
		s.addGap(f, x, "%s is given a mipmap level or a sample, so its coordinates are not checked", x.Name)
	case callee.Is(builtin.Prints) && s.mayPrintPastEnd(x):
		s.addGap(f, x, "%s is given a string that is no literal, and reads it up to a zero", x.Name)
	}
}

var stringConversion = regexp.MustCompile(`%[-+ #0-9.]*s`)

// mayPrintPastEnd reports whether a call of printf may read a string that has no end.
func (s *Survey) mayPrintPastEnd(x *syntax.Call) bool {
	if len(x.Args) == 0 || isLiteralString(x.Args[0]) && !stringConversion.MatchString(s.plain.original(x.Args[0])) {
		return false
	}
	return slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool {
		return isPointer(arg.Type()) && arg.Type().Elem.Size <= 1 && !isLiteralString(arg)
	})
}

// isLiteralString reports a string literal, or a choice between some.
func isLiteralString(x syntax.Expr) bool {
	x = syntax.Unparen(withoutConversions(syntax.Unparen(x)))
	if choice, ok := x.(*syntax.Conditional); ok && choice.Then != nil {
		return isLiteralString(choice.Then) && isLiteralString(choice.Else)
	}
	_, ok := x.(*syntax.Builtin)
	return ok
}
