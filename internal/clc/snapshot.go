package clc

import (
	"fmt"
	"go/constant"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxChecks limits the bytes of all checks, which long names could blow up.
const maxChecks = 64 << 20

// section is a run of checks on one thing.
type section struct {
	what string // as Lines.Check
	pos  Pos
	text strings.Builder
}

// checkWriter writes the checks that follow a program's own text.
//
// A kernel that a device could leave out has a marker: a macro that the snapshot
// defines wherever the kernel is declared. Its checks, and those of types that
// only such kernels take, apply only if it is defined.
type checkWriter struct {
	*parser
	adapter  *adapter // empty for the program as it was written
	markers  cpp.Markers
	sections []*section
	current  *section
	size     int
	serial   int

	types          map[*typeNode]*typeUse
	order          []*typeNode     // each type comes after those that it contains
	protectedWords map[string]bool // the names that macros must not replace
	features       features
}

// snapshot returns the program as it was written and, if need be, as adapted.
func (p *Program) snapshot(kernels []*Kernel, consts []*Const) *Snapshot {
	omissions := p.findOmissions(consts)
	unadapted, a := newAdapter(p.parser), newAdapter(p.parser)
	cutFrom(unadapted.editor, omissions)
	cutFrom(a.editor, omissions)
	out := p.flatten(kernels, consts, unadapted)
	for _, k := range kernels {
		a.adapt(k, p.functions[k])
	}
	if len(a.params) > 0 {
		out.Adapted, out.AdaptedParams = p.flatten(kernels, consts, a), a.params
	}
	return out
}

// flatten writes the program with a's changes, and then the checks.
func (p *Program) flatten(kernels []*Kernel, consts []*Const, a *adapter) *Snapshot {
	c := &checkWriter{
		parser: p.parser, adapter: a, types: map[*typeNode]*typeUse{}, protectedWords: map[string]bool{},
		markers: cpp.Markers{Branches: map[*cpp.Branch][]string{}, Functions: map[lex.Sym][]string{}},
	}
	for _, v := range consts {
		c.constantCheck(v)
	}
	usesMacros := len(c.sections)
	for i, k := range kernels {
		c.signatureCheck(k, p.functions[k], "clbindgen_kernel_"+strconv.Itoa(i+1))
	}
	c.layoutChecks()

	var text cpp.Text
	a.writeCarriers(&text)
	c.unit.Flatten(&text, c.markers, a.editor)
	if len(c.sections) > 0 {
		text.SetOrigin("", 0, "")
		text.Add("\n/* These fail to build if the device sees a declaration otherwise than the bindings do. */\n")
		c.write(&text, c.sections[:usesMacros])
		text.SetOrigin("", 0, "")
		text.Add(c.preamble())
		c.write(&text, c.sections[usesMacros:])
	}
	out := &Snapshot{Source: text.String()}
	for _, run := range text.Runs {
		out.Lines = append(out.Lines, Lines(run))
	}
	return out
}

func (c *checkWriter) write(text *cpp.Text, sections []*section) {
	for _, s := range sections {
		text.SetOrigin(c.unit.Relative(s.pos.File), s.pos.Line, s.what)
		text.Add(s.text.String())
	}
}

func (c *checkWriter) beginSection(what string, pos Pos) {
	c.current = &section{what: what, pos: pos}
	c.sections = append(c.sections, c.current)
}

func (c *checkWriter) line(format string, args ...any) {
	n, _ := fmt.Fprintf(&c.current.text, format+"\n", args...)
	c.size += n
	if c.size > maxChecks {
		lex.Fail(c.unit.Tokens[0].Pos, "the layout checks are larger than the limit of %d MiB", maxChecks>>20)
	}
}

// protectWords returns text unchanged, and has the preamble undefine any macro that
// would replace an identifier in it.
func (c *checkWriter) protectWords(text string) string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ()[]*,.", r) }) {
		c.protectedWords[word] = true
	}
	return text
}

// preamble returns the directives that come before the checks. They undefine the
// macros that would change the checks, and enable the extensions that the checks
// need.
func (c *checkWriter) preamble() string {
	var b strings.Builder
	c.protectWords("__kernel void typedef char sizeof")
	for _, word := range slices.Sorted(maps.Keys(c.protectedWords)) {
		// The driver's other macros must stay defined. PoCL, for one, has already
		// renamed a member called "length" with its own.
		if c.isUserMacro(word) || c.isNumericTypeName(word) {
			b.WriteString("#undef " + word + "\n")
		}
	}
	for i, extension := range []string{"cl_khr_fp64", "cl_khr_fp16", "cl_khr_3d_image_writes"} {
		// An extension can be off only if the program has a pragma that disables it.
		if c.features&(1<<i) != 0 && c.Set.HasSpelling("disable") {
			fmt.Fprintf(&b, "#ifdef %s\n#pragma OPENCL EXTENSION %[1]s : enable\n#endif\n", extension)
		}
	}
	return b.String()
}

// assert writes a declaration that does not compile unless a condition holds. The
// name goes into the declaration, so that it shows in the compiler's log.
func (c *checkWriter) assert(name, format string, args ...any) {
	c.serial++
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(" .[]", r) {
			return '_'
		}
		return r
	}, name)
	c.line("typedef char clbindgen_%d_%.80s["+format+" ? 1 : -1];", append([]any{c.serial, name}, args...)...)
}

// sizeCondition returns the C condition that a type has the expected size, or "1"
// if the type cannot be spelled.
func (c *checkWriter) sizeCondition(n *typeNode) string {
	if n.spelling == "" {
		return "1"
	}
	return "sizeof(" + c.protectWords(n.spelling) + ") == " + strconv.Itoa(n.Size)
}

// integerLiteral spells an integer in C, with a type that keeps its sign in a
// comparison.
func integerLiteral(v constant.Value) string {
	switch n, exact := constant.Int64Val(v); {
	case !exact:
		return v.ExactString() + "UL"
	case n == math.MinInt64:
		return "-9223372036854775807L - 1"
	case n < 0 || n > math.MaxInt32:
		return v.ExactString() + "L"
	}
	return v.ExactString()
}

// isUserMacro reports whether the source or an option defines or undefines a name.
func (p *parser) isUserMacro(name string) bool {
	history := p.unit.Histories[p.Set.Intern(name)]
	return history != nil && history.SetByUser
}

// isNumericTypeName reports whether a word is the usual name of a built-in scalar
// or vector type, such as "uint" but not "size_t".
func (c *checkWriter) isNumericTypeName(word string) bool {
	n := c.builtins[word]
	if n == nil || n.String() != word {
		return false
	}
	return n.isScalar() || n.Kind == Vector
}
