package cpp

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// devicePass is one reading of a text, with what an interview has learned so far.
type devicePass struct {
	*interview
	*preprocessor
	// pragmas is Question.Pragmas at the point that has been reached.
	pragmas string
	// open lists the questions that have no answer yet, in order, and guesses holds what the
	// pass took for each.
	open    []reading.Question
	guesses map[reading.Question]string
	// spelled holds the names that # or ## took, which the compiler will never see.
	spelled map[lex.Sym]bool
	// inCode holds the question about each name that would change the code if it were a macro.
	inCode map[lex.Sym]reading.Question
}

// maxPragmas limits the bytes of OpenCL's own pragmas, which every question carries.
const maxPragmas = 16 << 10

var standardNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(definitionsWith(standardMacros)) {
		name, _, _ := strings.Cut(strings.Fields(line)[1], "(")
		names[name] = true
	}
	return names
})

// isStandard reports a macro whose meaning the specification fixes, so that we can expand it.
func isStandard(name string) bool { return standardNames()[name] }

// newPass returns a pass that has only the macros which mean the same on every device, and
// those which this one is known to define.
func (v *interview) newPass() *devicePass {
	headers := v.Headers
	if headers == nil {
		headers = embed.FS{}
	}
	p := newPreprocessor(v.set, Config{FS: headers})
	p.Version, p.SinglePrecision = v.assumed.Version, v.assumed.SinglePrecision
	p.device = &devicePass{
		interview: v, preprocessor: p,
		guesses: map[reading.Question]string{}, spelled: map[lex.Sym]bool{}, inCode: map[lex.Sym]reading.Question{},
	}
	for name := range strings.FieldsSeq(portableBuiltins) {
		p.setMacro(v.set.Intern(name), &Macro{builtin: true})
	}
	for name := range v.assumed.Histories {
		switch spelling := v.set.Spelling(name); {
		case isStandard(spelling):
			m := *v.assumed.macro(name)
			m.invocation = 0
			p.setMacro(name, &m)
		case !v.IsLanguage(spelling): // It may size an array, as a version does.
			p.setMacro(name, &Macro{ofDevice: true})
		}
	}
	for name := range v.ofDevice {
		p.setMacro(name, &Macro{ofDevice: true})
	}
	return p.device
}

// answer returns the answer to a question, or a guess if there is none yet.
func (d *devicePass) answer(q reading.Question) string {
	if answer, isKnown := d.answers[q]; isKnown {
		return answer
	}
	if _, isOpen := d.guesses[q]; !isOpen {
		d.open, d.guesses[q] = append(d.open, q), d.guess(q)
	}
	return d.guesses[q]
}

// decide is answer for a question that a conditional or an expansion depends on.
func (d *devicePass) decide(q reading.Question) string {
	d.suppose(q)
	return d.answer(q)
}

// obey notes one of OpenCL's own pragmas.
func (d *devicePass) obey(line string, pos lex.Pos) {
	// Only extensions define macros. Saying the same again about one changes nothing.
	about, _, _ := strings.Cut(line, ":")
	if !strings.HasPrefix(about, "#pragma OPENCL EXTENSION ") {
		return
	}
	if last := strings.LastIndex(d.pragmas, about); last >= 0 && strings.HasPrefix(d.pragmas[last:], line) {
		return
	}
	if d.pragmas += line; len(d.pragmas) > maxPragmas {
		lex.Fail(pos, "#pragma OPENCL EXTENSION lines add up to more than the limit of %d KiB", maxPragmas>>10)
	}
}

// isGenerated reports a name that only generated text has, and so no compiler.
func isGenerated(name string) bool { return strings.HasPrefix(name, "clbindgen_") }

// defines reports whether the device has a macro of some name.
func (d *devicePass) defines(name lex.Sym) bool {
	if isGenerated(d.set.Spelling(name)) {
		return false
	}
	return d.decide(d.interview.isDefined(name, d.pragmas)) == reading.Yes
}

// holds reports whether the expression of an #if or #elif holds. If it needs the value of one
// of the device's macros or operators, the device evaluates it, with the user's macros expanded.
func (d *devicePass) holds(args []lex.Token, word string, end lex.Pos) bool {
	var (
		toks        []lex.Token
		operands    []lex.Token         // of the device's operators and function-like macros
		tests       = map[int]lex.Sym{} // the operand of each "defined" in toks, by its index
		needsDevice bool
	)
	d.nesting++
	d.frames = append(d.frames, frame{toks: args})
	for t := d.next(); t.Kind != lex.EOF; t = d.next() {
		m := d.macro(t.Sym)
		switch {
		case t.Kind != lex.Ident:
			needsDevice = needsDevice || t.Kind == lex.WideChar // It is unsigned on some devices.
		case d.set.Spelling(t.Sym) == "defined":
			tests[len(toks)] = d.operandOfDefined(t).Sym
		case m != nil && !m.ofDevice && d.expand(t):
			continue
		case d.setByUser[t.Sym], d.interview.isDefined(t.Sym, "").Expected == reading.No && !d.defines(t.Sym):
			t = d.numberToken(0, t.Pos)
		case d.parenNext():
			needsDevice = true
			raw := d.arguments(t, &Macro{params: 1, variadic: true})[0].raw
			operands = append(operands, raw...)
			t.Sym = d.set.Intern(d.set.Spelling(t.Sym) + "(" + d.spell(raw, false) + ")")
		default:
			needsDevice = true
		}
		d.countWork(t.Pos, 1)
		toks = append(toks, t)
	}
	d.frames = d.frames[:len(d.frames)-1]
	d.nesting--

	for i, t := range toks {
		name, isTest := tests[i]
		switch {
		case !isTest:
		case needsDevice && !d.setByUser[name]:
			toks[i].Sym = d.set.Intern("defined(" + d.set.Spelling(name) + ")")
		default:
			toks[i] = d.truthToken(d.preprocessor.isDefined(name), t.Pos)
		}
	}
	if !needsDevice {
		return d.evaluate(toks, word, end)
	}
	q := reading.Question{Kind: reading.Holds, Text: d.joined(toks), Pragmas: d.pragmas, Defines: d.definitionsFor(operands)}
	return d.decide(q) == reading.Yes
}

// definitionsFor returns a #define line for each of the user's macros that some tokens could
// use. Compilers differ on whether they expand the operand of __has_attribute and its kin.
func (d *devicePass) definitionsFor(toks []lex.Token) string {
	var lines strings.Builder
	seen := map[lex.Sym]bool{}
	for ; len(toks) > 0; toks = toks[1:] {
		if m := d.macro(toks[0].Sym); m != nil && d.setByUser[toks[0].Sym] && !seen[toks[0].Sym] {
			seen[toks[0].Sym], toks = true, append(toks, m.Body...)
			lines.WriteString("#define " + d.spell(m.definition, false) + "\n")
		}
	}
	return lines.String()
}

// expansion returns what one of the device's macros expands to. It reads any arguments.
func (d *devicePass) expansion(name lex.Token) []lex.Token {
	invocation := []lex.Token{name}
	if d.parenNext() {
		args := d.expandAll(d.arguments(name, &Macro{params: 1, variadic: true})[0].raw, false)
		invocation = slices.Concat(invocation, []lex.Token{{Sym: '(', Kind: lex.Punct}}, args, []lex.Token{{Sym: ')', Kind: lex.Punct}})
	}
	toks := d.tokensOf(d.decide(reading.Question{Kind: reading.Expansion, Text: d.joined(invocation), Pragmas: d.pragmas}))
	if slices.ContainsFunc(toks, func(t lex.Token) bool { return t.Sym == name.Sym }) {
		return invocation // The compiler would expand the name a second time.
	}
	return toks
}

// line returns the value of __LINE__. In the body of a macro whose invocation has several
// lines, compilers give the last of them.
func (d *devicePass) line(t lex.Token) int {
	pos := t.Pos
	if d.invoking && d.nesting == 0 {
		pos = d.current.src.Tokens[d.current.nextToken-1].Pos
	}
	_, line, _ := d.set.Position(pos)
	return line
}

// noteSpelled notes the operands of # or ##. d may be nil.
func (d *devicePass) noteSpelled(toks ...lex.Token) {
	if d == nil {
		return
	}
	for _, t := range toks {
		if t.Kind == lex.Ident && !d.setByUser[t.Sym] {
			d.spelled[t.Sym] = true
		}
	}
}

// questionCode asks whether the names that the pass took for no macros really are none.
func (d *devicePass) questionCode() {
	isUsed := make([]bool, len(d.set.Spellings()))
	for _, t := range d.Tokens {
		isUsed[t.Sym] = t.Kind == lex.Ident
	}
	for name := range d.spelled {
		isUsed[name] = true
	}
	for sym, name := range d.set.Spellings()[:len(isUsed)] {
		if !isUsed[sym] || d.IsLanguage(name) || isGenerated(name) || isStandard(name) || name == "defined" {
			continue
		}
		q := d.interview.isDefined(lex.Sym(sym), "")
		if name != strings.ToUpper(name) { // In code, such a name is a function, a type or an attribute.
			q.Expected = reading.No
		}
		d.inCode[lex.Sym(sym)] = q
		d.answer(q)
	}
}

// finish returns the unit of the last pass.
func (d *devicePass) finish() *Unit {
	d.Histories = map[lex.Sym]*MacroHistory{}
	if !d.KeepsMacros {
		d.macros = nil
	}
	return d.Unit
}
