package variation

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// searchStrictly indexes the token at i, which is outside braces, if it may be the
// name of a function that search passes over: one in parentheses, a block, or one
// that is a macro on some devices only.
func (x *indexer) searchStrictly(text fragment, i int, inArguments bool) {
	t := text.toks[i]
	if text.isName(i) || t.Kind == lex.Number {
		x.words = append(x.words, t.Sym)
	}
	if !text.isName(i) || isKeyword(x.word(t.Sym)) || x.isAlwaysMacro(t.Sym) {
		return
	}
	// A macro may put a parenthesis after its argument, or after its own last token.
	mayGainParen := inArguments || i == len(text.toks)-1
	if text.isCalled(i) || text.isBlockVariable(i) || mayGainParen && x.isFunctionLikeMacro(t.Sym) {
		x.addFunction(t.Sym)
	}
}

// isAlwaysMacro reports whether a name is a macro that no device or option changes.
func (a *Analysis) isAlwaysMacro(name lex.Sym) bool {
	return a.unit.Histories[name] != nil && a.nameVariability(name) == invariant
}

// isFunctionLikeMacro reports whether any definition of a name takes arguments.
func (a *Analysis) isFunctionLikeMacro(name lex.Sym) bool {
	history := a.unit.Histories[name]
	return history != nil && history.FunctionLike
}

// indexVaryingMacros adds to a.skipped the macros that another device may turn into
// the declaration of a function. functions lists the definitions that were read,
// in order.
func (a *Analysis) indexVaryingMacros(functions []Decl) {
	for i, f := range functions {
		if a.nameVariability(f.Name) != invariant {
			a.indexText(f.From, a.unit.Tokens[f.From:f.From+1], functions[i:])
		}
	}
	var scope fileScope
	for i := range a.unit.Expansions {
		e := &a.unit.Expansions[i]
		scope.advance(a.unit.Tokens, int(e.From))
		for len(functions) > 0 && functions[0].To <= int(e.From) {
			functions = functions[1:]
		}
		if scope.allowsFunction() && a.expansionVariability(e) == variesFreely {
			a.indexText(int(e.From), e.Source, functions)
		}
	}
}

// indexText indexes text as if it had been skipped before the token at an index.
// following lists the function definitions that end after it.
func (a *Analysis) indexText(index int, text []lex.Token, following []Decl) {
	events := []cpp.BranchEvent{{Index: int32(index), Kind: cpp.SkippedText, Text: text}}
	a.indexBlock(&skippedBlock{events: events, sharedBody: a.sharedBody(following)})
}

// sharedBody returns the first of some functions if another device may give its
// body a different name, and otherwise nil.
func (a *Analysis) sharedBody(functions []Decl) *Decl {
	if !a.strict || len(functions) == 0 {
		return nil
	}
	f := &functions[0]
	if a.unit.BranchAt(f.From) != a.unit.BranchAt(f.Body) {
		return f
	}
	if a.nameVariability(f.Name) != invariant || a.FromVaryingMacro(f.From) {
		return f
	}
	return nil
}

// fileScope follows the preprocessed tokens, to tell where a function could be declared.
type fileScope struct {
	index         int // of the next token
	depth         int // of brackets
	inInitializer bool
}

// advance moves forward to the token at an index.
func (s *fileScope) advance(toks []lex.Token, index int) {
	for ; s.index < index; s.index++ {
		t := toks[s.index]
		s.depth += t.DepthChange()
		if s.depth == 0 && (t.Sym == '=' || t.Sym == ';') {
			s.inInitializer = t.Sym == '='
		}
	}
}

func (s *fileScope) allowsFunction() bool { return s.depth == 0 && !s.inInitializer }

// mayBePastedFunction reports whether another device could lack the function or
// function-like macro of a name, and get a function whose name is built with ##.
// Such a name starts with one operand of ## and ends with another.
func (a *Analysis) mayBePastedFunction(name lex.Sym) bool {
	if a.isAlwaysDefined(name) || a.isAlwaysMacro(name) {
		return false
	}
	if a.functions[name] == nil && !a.isFunctionLikeMacro(name) {
		return false
	}
	return a.mayBePasted(name)
}

// mayBePasted reports whether ## could make a name in text that was not read.
func (a *Analysis) mayBePasted(name lex.Sym) bool {
	if a.skipped.mayDefineAnyName {
		return true
	}
	text := a.unit.Set.Spelling(name)
	hasPrefix, hasSuffix := false, false
	for cut := 1; cut < len(text); cut++ {
		hasPrefix = hasPrefix || a.skipped.pasteOperands[text[:cut]]
		hasSuffix = hasSuffix || a.skipped.pasteOperands[text[cut:]]
	}
	return hasPrefix && hasSuffix
}
