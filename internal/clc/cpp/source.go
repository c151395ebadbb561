package cpp

import (
	"regexp"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// source is a file that has been loaded. All its names and inclusions share one
// source.
type source struct {
	*lex.File
	dir         string  // its folder as the first #include spelled it, not cleaned
	searchIndex int     // where in the search path it was found; #include_next goes on from there
	branchEnd   []int32 // for each conditional directive, the one that ends its branch
	guard       lex.Sym // the macro of its include guard, or 0
	err         *lex.Error

	hasOnce              bool // it has #pragma once somewhere
	hasUnconditionalOnce bool // it has #pragma once outside any conditional
	obeyedOnce           bool // a #pragma once or _Pragma("once") in it has been obeyed
	wasRead              bool
	wasSkipped           bool            // SkippedText events hold its text
	skippedIncludes      map[int]*source // by directive; see resolveSkippedInclude
}

// includedOnlyOnce reports whether including the file a second time does nothing.
func (s *source) includedOnlyOnce() bool {
	if s.guard != 0 || s.hasUnconditionalOnce {
		return true
	}
	return s.obeyedOnce && !s.hasOnce // It used _Pragma("once").
}

// directive returns the name, position and operands of the file's directive number
// line. A line marker such as `# 1 "file"` has the name "line".
func (s *source) directive(set *lex.Set, line int) (word string, pos lex.Pos, args []lex.Token) {
	toks := s.Tokens[s.Directives[line].From:s.Directives[line].To]
	switch {
	case len(toks) == 1:
		return "", toks[0].Pos, nil
	case toks[1].Kind == lex.Number:
		return "line", toks[0].Pos, toks[1:]
	}
	return set.Spelling(toks[1].Sym), toks[0].Pos, toks[2:]
}

func isOnce(set *lex.Set, word string, args []lex.Token) bool {
	return word == "pragma" && len(args) > 0 && set.Spelling(args[0].Sym) == "once"
}

// rawStringStart matches the first two tokens of a raw string of C++, with a blank
// between them. The second runs to the end of the line, or to another quote.
var rawStringStart = regexp.MustCompile(`^(?:u8|[uUL])?R "([^\s()\\]{0,16})\(`)

// refuseRawString fails if the file starts as a raw string. C++ projects wrap their kernels
// in one, so that they can #include them into a variable.
func (s *source) refuseRawString(set *lex.Set) {
	if len(s.Tokens) < 2 || s.Tokens[1].Flags&lex.SpaceBefore != 0 {
		return
	}
	if match := rawStringStart.FindStringSubmatch(set.Spelling(s.Tokens[0].Sym) + " " + set.Spelling(s.Tokens[1].Sym)); match != nil {
		lex.Fail(s.Tokens[0].Pos, `the file is wrapped in a C++ raw string, R"%s( … )%[1]s", which is not OpenCL C; use a copy without those two marks`, match[1])
	}
}

// indexDirectives pairs up the file's conditional directives, and finds its include
// guard and #pragma once. It adds to tested the names that are tested for being
// defined.
func (s *source) indexDirectives(set *lex.Set, tested map[lex.Sym]bool) {
	s.branchEnd = make([]int32, len(s.Directives))
	var open []int
	for line := range s.Directives {
		word, pos, args := s.directive(set, line)
		if strings.HasPrefix(word, "if") || strings.HasPrefix(word, "elif") {
			testsDefinition := strings.HasSuffix(word, "def")
			for _, t := range args {
				if t.Kind == lex.Ident {
					tested[t.Sym] = tested[t.Sym] || testsDefinition
					testsDefinition = set.Spelling(t.Sym) == "defined"
				}
			}
		}
		switch word {
		case "if", "ifdef", "ifndef":
			open = append(open, line)
			if len(open) > maxNesting {
				lex.Fail(pos, "conditionals nest deeper than the limit of %d", maxNesting)
			}
		case "elif", "elifdef", "elifndef", "else", "endif":
			top := len(open) - 1
			if top < 0 {
				lex.Fail(pos, "#%s without #if", word)
			}
			if last, _, _ := s.directive(set, open[top]); last == "else" && word != "endif" {
				lex.Fail(pos, "#%s after #else", word)
			}
			s.branchEnd[open[top]], open[top] = int32(line), line
			if word == "endif" {
				open = open[:top]
			}
		default:
			if isOnce(set, word, args) {
				s.hasOnce, s.hasUnconditionalOnce = true, s.hasUnconditionalOnce || len(open) == 0
			}
		}
	}
	if len(open) > 0 {
		word, pos, _ := s.directive(set, open[len(open)-1])
		lex.Fail(pos, "#%s without #endif", word)
	}
	s.guard = s.findGuard(set)
}

// findGuard returns the macro of the file's include guard, or 0. A guard is one
// conditional around the whole file, which starts by defining the macro it tests.
func (s *source) findGuard(set *lex.Set) lex.Sym {
	last := len(s.Directives) - 1
	if last < 2 || int(s.branchEnd[0]) != last {
		return 0
	}
	opening, second, closing := s.Directives[0], s.Directives[1], s.Directives[last]
	if opening.From != 0 || second.From != opening.To || int(closing.To) != len(s.Tokens)-1 {
		return 0
	}
	word, _, defined := s.directive(set, 1)
	if word != "define" || len(defined) == 0 || defined[0].Kind != lex.Ident {
		return 0
	}
	test, _, args := s.directive(set, 0)
	for _, t := range args[:min(len(args), 6)] {
		test += " " + set.Spelling(t.Sym)
	}
	switch name := set.Spelling(defined[0].Sym); test {
	case "ifndef " + name, "if ! defined " + name, "if ! defined ( " + name + " )":
		return defined[0].Sym
	}
	return 0
}
