package cpp

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// conditional is an #if whose #endif has not been reached.
type conditional struct {
	outer          *Branch
	taken          bool // a branch has been read
	sameEverywhere bool // all devices agree on its conditions so far, as for "#if 0"
	started        bool // the current branch has a BranchStart event, and needs a BranchEnd

	// How many of each the preprocessor had seen when it reached the #if.
	tokens, annotations, skippedBraces int
}

// conditional obeys #if, #else, #endif and their relatives, and skips the branches
// that are not taken. source.indexDirectives has already checked that they nest
// properly.
func (p *preprocessor) conditional(line int, word string, pos lex.Pos, args []lex.Token) {
	in := p.current
	if strings.HasPrefix(word, "if") {
		in.conditionals = append(in.conditionals, conditional{
			outer: p.branch, sameEverywhere: true, tokens: len(p.Tokens), annotations: len(p.Annotations), skippedBraces: p.skippedBraces,
		})
	}
	c := &in.conditionals[len(in.conditionals)-1]
	for {
		if c.started {
			p.addEvent(BranchEnd, nil)
		}
		if word == "endif" {
			p.endConditional(c)
			return
		}
		if p.device == nil && !c.taken && !p.decidedAlikeEverywhere(word, args) && !p.isGuardCondition(in.src, line) {
			c.sameEverywhere = false
		}
		c.started = !c.sameEverywhere
		if c.started {
			p.addEvent(BranchStart, nil)
		}
		holds := !c.taken && p.evalCondition(line, word, pos, args)
		if holds {
			c.taken = true
			if c.started {
				p.setBranch(&Branch{in.inclusion, line})
			}
			return
		}
		end := int(in.src.branchEnd[line])
		if c.started {
			p.recordSkipped(in.src, line+1, end, in.nextToken, in.depth)
		}
		line, in.nextDirective = end, end
		word, pos, args = p.takeDirective()
	}
}

// decidedAlikeEverywhere reports whether every OpenCL C compiler gives a condition
// the same value. That holds if it has only numbers, and tests for the macros that
// tell device code from host code, as in "#ifndef __OPENCL_VERSION__".
func (p *preprocessor) decidedAlikeEverywhere(word string, args []lex.Token) bool {
	testsDefinition := strings.HasSuffix(word, "def")
	for _, t := range args {
		if t.Kind == lex.WideChar {
			return false // It is unsigned on some devices, such as ARM processors.
		}
		if t.Kind != lex.Ident {
			continue
		}
		if p.Set.Spelling(t.Sym) == "defined" {
			testsDefinition = true
			continue
		}
		if !testsDefinition || !p.isLanguageMacro(t.Sym) {
			return false
		}
		testsDefinition = false
	}
	return true
}

// isLanguageMacro reports whether a macro tells OpenCL C from the host's language,
// and the user has left it alone.
func (p *preprocessor) isLanguageMacro(name lex.Sym) bool {
	switch p.Set.Spelling(name) {
	case "__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "__cplusplus":
		history := p.Histories[name]
		return history == nil || !history.SetByUser
	}
	return false
}

// isGuardCondition reports whether a directive is the #ifndef of a file's own
// include guard.
func (p *preprocessor) isGuardCondition(src *source, line int) bool {
	return line == 0 && p.ownsGuard(src)
}

func (p *preprocessor) endConditional(c *conditional) {
	if len(p.Tokens) == c.tokens && p.skippedBraces > c.skippedBraces {
		// The conditional held a function body, and all of it was skipped. The
		// annotations above it must not attach to the next kernel.
		for i := c.annotations - 1; i >= p.firstOpenAnnotation && !p.Annotations[i].TargetSkipped; i-- {
			p.Annotations[i].TargetSkipped = true
		}
	}
	p.setBranch(c.outer)
	p.current.conditionals = p.current.conditionals[:len(p.current.conditionals)-1]
}

// ownsGuard reports whether a file has an include guard whose macro is set nowhere
// else. Every device treats such a guard alike.
func (p *preprocessor) ownsGuard(src *source) bool {
	if src.guard != 0 && p.Histories[src.guard] == nil {
		p.guards[src.guard] = src
	}
	return p.guards[src.guard] == src && len(p.history(src.guard).Defs) <= 1
}

func (p *preprocessor) setBranch(b *Branch) {
	if b != p.branch {
		p.branch = b
		p.branches = append(p.branches, change[*Branch]{len(p.Tokens), b})
	}
}

func (p *preprocessor) addEvent(kind BranchEventKind, text []lex.Token) {
	p.BranchEvents = append(p.BranchEvents, BranchEvent{int32(len(p.Tokens)), kind, text})
}

// evalCondition reports whether the condition of a directive holds.
func (p *preprocessor) evalCondition(line int, word string, pos lex.Pos, args []lex.Token) bool {
	switch word {
	case "else":
		return true
	case "if", "elif":
		end := p.current.src.Directives[line].End
		if p.device != nil {
			return p.device.holds(args, word, end)
		}
		return p.evaluate(p.expandAll(args, true), word, end)
	}
	if len(args) == 0 || args[0].Kind != lex.Ident {
		lex.Fail(pos, "#%s needs the name of a macro", word)
	}
	return p.isDefined(args[0].Sym) != strings.HasSuffix(word, "ndef")
}

// evaluate reports whether the expanded expression of an #if or #elif holds.
func (p *preprocessor) evaluate(toks []lex.Token, word string, end lex.Pos) bool {
	e := &p.conditions
	e.Cursor = expr.Cursor{Tokens: toks, End: end}
	v := e.Eval()
	if t := e.Peek(0); t.Kind != lex.EOF {
		lex.Fail(t.Pos, "unexpected %s in #%s", p.Set.Quote(t), word)
	}
	return v.Int != 0
}

func (p *preprocessor) isDefined(name lex.Sym) bool {
	if p.device != nil && !p.setByUser[name] {
		return p.device.defines(name)
	}
	return p.macro(name) != nil
}

// operandOfDefined reads the name that follows the operator "defined".
func (p *preprocessor) operandOfDefined(operator lex.Token) lex.Token {
	name := p.next()
	paren := name.Sym == '('
	if paren {
		name = p.next()
	}
	if name.Kind != lex.Ident || paren && p.next().Sym != ')' {
		lex.Fail(operator.Pos, `"defined" needs the name of a macro`)
	}
	return name
}

// conditionOperator evaluates "defined" or an operator such as __has_include, and
// returns the result as a number. It returns any other identifier unchanged.
func (p *preprocessor) conditionOperator(t lex.Token) lex.Token {
	yes := false
	switch word := p.Set.Spelling(t.Sym); {
	case word == "defined":
		yes = p.macro(p.operandOfDefined(t).Sym) != nil
	case strings.HasPrefix(word, "__has_") && p.isBuiltinMacro(t.Sym) && p.parenNext():
		arg := p.arguments(t, &Macro{params: 1})[0].raw
		switch word {
		case "__has_include":
			p.countDirective(t.Pos)
			yes = p.files.exists(p.current.src, p.headerName(t.Pos, arg))
		case "__has_attribute":
			switch strings.Trim(p.spell(arg, false), "_") {
			case "aligned", "packed", "ext_vector_type", "vector_size", "reqd_work_group_size",
				"work_group_size_hint", "vec_type_hint":
				yes = true
			}
		}
	default:
		return t
	}
	return p.truthToken(yes, t.Pos)
}

func (p *preprocessor) truthToken(yes bool, pos lex.Pos) lex.Token {
	if yes {
		return p.numberToken(1, pos)
	}
	return p.numberToken(0, pos)
}
