package instrument

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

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
		s.addGap(f, x, "%s reads a string up to a zero, and is given no literal for it", x.Name)
	}
}

var (
	// conversion matches one of printf, up to its letter. Each * in it takes an argument too.
	conversion = regexp.MustCompile(`%[-+ #0-9.*'$vhlLjzt]*.?`)
	escape     = regexp.MustCompile(`\\(x[0-9a-fA-F]+|[0-7]{1,3}|.)`)
)

// mayPrintPastEnd reports whether a call of printf may read a string that has no end.
func (s *Survey) mayPrintPastEnd(x *syntax.Call) bool {
	if len(x.Args) == 0 {
		return false
	}
	formats := literalStrings(x.Args[0])
	return formats == nil || slices.ContainsFunc(formats, func(format syntax.Expr) bool { return lacksLiteral(s.contentsOf(format), x.Args[1:]) })
}

// lacksLiteral reports whether a format has a %s for which there is no string literal.
func lacksLiteral(format string, args []syntax.Expr) bool {
	next := 0
	for _, c := range conversion.FindAllString(format, -1) {
		if c == "%%" {
			continue
		}
		next += strings.Count(c, "*")
		if strings.HasSuffix(c, "s") && (next >= len(args) || literalStrings(args[next]) == nil || strings.Contains(c, "$")) {
			return true
		}
		next++
	}
	return false
}

// contentsOf returns the characters of a string literal. An escape that is no number, such as
// that for a new line, gives a backslash.
func (s *Survey) contentsOf(literal syntax.Expr) string {
	var b strings.Builder
	for i := literal.Tokens().From; i < literal.Tokens().To; i++ {
		_, quoted, _ := strings.Cut(s.plain.spelling(i), `"`)
		b.WriteString(escape.ReplaceAllStringFunc(strings.TrimSuffix(quoted, `"`), func(e string) string {
			if code, err := strconv.ParseUint("0"+e[1:], 0, 8); err == nil {
				return string(rune(code))
			}
			return `\`
		}))
	}
	return b.String()
}

// literalStrings returns the string literals of which x is one, or nil if it may be anything else.
func literalStrings(x syntax.Expr) []syntax.Expr {
	x = syntax.Unparen(withoutConversions(syntax.Unparen(x)))
	if choice, ok := x.(*syntax.Conditional); ok && choice.Then != nil {
		if a, b := literalStrings(choice.Then), literalStrings(choice.Else); a != nil && b != nil {
			return append(a, b...)
		}
	}
	if _, ok := x.(*syntax.Builtin); ok && isLiteral(x) {
		return []syntax.Expr{x}
	}
	return nil
}
