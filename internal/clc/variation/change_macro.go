package variation

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// macroChange says how the meaning of a name as a macro could differ.
type macroChange struct {
	known bool
	// If one branch that was read holds every directive that could change the macro,
	// then inside holds within that branch. Everywhere else outside does.
	inside, outside Change
	branch          *cpp.Condition
}

// nowhere is a token index that lies in no branch.
const nowhere = -1

// macro returns how the meaning of a name as a macro could differ at a token index.
func (c *Changes) macro(name lex.Sym, index int) Change {
	m := &c.macros[name]
	if !m.known {
		*m = c.examineMacro(name)
	}
	if m.branch != nil && m.branch.Encloses(index, index+1) {
		return m.inside
	}
	return m.outside
}

func (c *Changes) examineMacro(name lex.Sym) macroChange {
	history := c.unit.Histories[name]
	if history == nil {
		// The program expects some device to define a name that it tests.
		if c.unit.TestedForDefinition(name) || isPositionMacro(c.unit.Set.Spelling(name)) {
			return macroChange{known: true, outside: ByDevice}
		}
		return macroChange{known: true}
	}
	m := macroChange{known: true}
	switch {
	case history.Predefined && (history.SetByOption || describesDevice(c.unit.Set.Spelling(name))):
		m.inside = ByDevice
	case history.SetByOption:
		m.inside = c.initialState(name)
	}
	m.outside = m.inside
	if settings := c.settings[name]; settings != nil {
		m.outside |= Change(settings.effects)
	}
	if m.outside != 0 && c.isHintMacro(name, history) {
		return macroChange{known: true}
	}
	if len(history.Conditions) == 1 && !history.Conditions[0].Skipped && !history.InsideGuard {
		m.branch = history.Conditions[0]
	}
	if m.outside&ByDevice != 0 && c.isFloatMacro(name, history) {
		m.outside = m.outside&^ByDevice | InPrecision
		// An option could make it an integer.
		if !history.Predefined && c.unit.TestedForDefinition(name) {
			m.outside |= ByOption
		}
	}
	return m
}

// isPositionMacro reports a macro whose value is another in the embedded source.
func isPositionMacro(name string) bool {
	return name == "__LINE__" || name == "__FILE__" || name == "__COUNTER__"
}

// describesDevice reports a predefined macro that is no constant of the language.
func describesDevice(name string) bool {
	return name != "__kernel_exec" && (strings.HasPrefix(name, "_") || strings.HasPrefix(name, "cl_"))
}

// hintWords holds the words that advise a compiler, and change no result.
var hintWords = wordSet(`inline restrict __attribute always_inline __always_inline__ noinline opencl_unroll_hint
_Pragma "unroll" "nounroll"`)

// isHintMacro reports whether a macro is a hint such as "inline" in some definition,
// and a hint or nothing in all.
func (c *Changes) isHintMacro(name lex.Sym, history *cpp.MacroHistory) bool {
	// Where such a name is no macro, it is a keyword.
	if word := c.strict.word(name); isKeyword(word) && !hintWords[word] || word == "static" {
		return false
	}
	hints := 0
	for _, m := range history.Defs {
		if m.FunctionLike || !c.isHint(m.Body) {
			return false
		}
		hints += len(m.Body)
	}
	return hints > 0
}

func (c *Changes) isHint(body []lex.Token) bool {
	for i, t := range body {
		switch word := c.strict.word(t.Sym); {
		case hintWords[word], t.Sym == ')':
		case t.Sym == '(' && i > 0:
		case word == "static" && i+1 < len(body) && c.strict.word(body[i+1].Sym) == "inline":
		default:
			return false
		}
	}
	return balanced(body)
}

// isFloatMacro reports whether every meaning of a name is a floating-point constant,
// or else a floating-point type with one number of lanes.
func (c *Changes) isFloatMacro(name lex.Sym, history *cpp.MacroHistory) bool {
	if len(history.Defs) == 0 || c.skippedNames[name] != 0 || c.declarations[name] != nil {
		return false
	}
	if !slices.ContainsFunc(history.Defs, func(m *cpp.Macro) bool { return !c.isFloatConstant(m) }) {
		return true
	}
	lanes := func(m *cpp.Macro) int {
		_, n := lex.SplitVector(c.unit.Set.Spelling(m.Body[0].Sym))
		return n
	}
	for _, m := range history.Defs {
		if !c.strict.isFloatType(m) || lanes(m) != lanes(history.Defs[0]) {
			return false
		}
	}
	return true
}

// isFloatConstant reports a macro that is a floating-point literal, with or without
// a sign, or arithmetic on such literals in parentheses.
func (c *Changes) isFloatConstant(m *cpp.Macro) bool {
	body := m.Body
	if len(body) > 0 && (body[0].Sym == '-' || body[0].Sym == '+') {
		body = body[1:]
	}
	if m.FunctionLike || len(body) == 0 || lex.ClosingBracket(body, 0) != len(body)-1 {
		return false
	}
	literals := 0
	for _, t := range body {
		switch t.Sym {
		case '(', ')', '+', '-', '*', '/':
			continue
		}
		if t.Kind != lex.Number || !isFloatLiteral(c.unit.Set.Spelling(t.Sym)) {
			return false
		}
		literals++
	}
	return literals > 0
}

func isFloatLiteral(number string) bool {
	if strings.HasPrefix(number, "0x") || strings.HasPrefix(number, "0X") {
		return strings.ContainsAny(number, "pP")
	}
	return strings.ContainsAny(number, ".eE")
}

// expansion returns how the result of an invocation could differ.
func (c *Changes) expansion(e *cpp.Expansion) Change {
	change, ok := c.expansions[e]
	if !ok {
		change = c.examineExpansion(e)
		c.expansions[e] = change
	}
	return change
}

func (c *Changes) examineExpansion(e *cpp.Expansion) Change {
	if e.HasDirective {
		return ByDevice
	}
	var change Change
	index, pastes := int(e.From), false
	for _, name := range e.Macros {
		change |= c.macro(name, index)
		if history := c.unit.Histories[name]; history != nil {
			change |= c.namesInDefinitions(history)
			pastes = pastes || history.Pastes
		}
	}
	// These names may be missing from the result, because they were pasted or dropped.
	for _, t := range e.Source {
		if t.Kind == lex.Ident {
			change |= c.macro(t.Sym, index)
		}
	}
	for _, name := range e.PastedMacros {
		change |= c.macro(name, index)
	}
	if pastes {
		return withoutPrecision(change)
	}
	return change
}

// namesInDefinitions returns how the names in a macro's definitions could differ.
func (c *Changes) namesInDefinitions(history *cpp.MacroHistory) Change {
	change, ok := c.definitions[history]
	if ok {
		return change
	}
	for _, m := range history.Defs {
		for i, t := range m.Body {
			if t.Kind == lex.Ident && !m.IsParam(i) {
				change |= c.macro(t.Sym, nowhere)
			}
		}
	}
	c.definitions[history] = change
	return change
}

// IsSetAfter reports whether a directive after the token at an index, in any
// branch, defines or undefines a name.
func (c *Changes) IsSetAfter(name lex.Sym, index int) bool {
	history := c.unit.Histories[name]
	return history != nil && history.LastSet > index
}
