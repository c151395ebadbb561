package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// maxChecks limits the bytes of all checks, which long names could blow up.
const maxChecks = 64 << 20

// section is a run of checks on one thing.
type section struct {
	what string // as Lines.Check
	pos  clc.Pos
	text strings.Builder
}

// checkWriter writes the checks that follow a program's own text.
//
// A kernel that a device could leave out has a marker: a macro that the snapshot
// defines wherever the kernel is declared. Its checks, and those of types that
// only such kernels take, apply only if it is defined.
//
// Released binaries are identified by a hash of the snapshot, which includes these checks
// and their comments. A change to a single byte of them would make those binaries stale.
type checkWriter struct {
	*clc.Parser
	adapter  *adapter // empty for the program as it was written
	markers  cpp.Markers
	sections []*section
	current  *section
	size     int
	serial   int

	types          map[*clc.TypeNode]*typeUse
	order          []*clc.TypeNode // each type comes after those that it contains
	protectedWords map[string]bool // the names that macros must not replace
	features       clc.Features
	conditional    map[string]bool // see Snapshot.Conditional
}

func (c *checkWriter) write(text *cpp.Text, sections []*section) {
	for _, s := range sections {
		text.SetOrigin(c.Unit.Relative(s.pos.File), s.pos.Line, s.what)
		text.Add(s.text.String())
	}
}

func (c *checkWriter) beginSection(what string, pos clc.Pos) {
	c.current = &section{what: what, pos: pos}
	c.sections = append(c.sections, c.current)
}

func (c *checkWriter) line(format string, args ...any) {
	n, _ := fmt.Fprintf(&c.current.text, format+"\n", args...)
	c.size += n
	if c.size > maxChecks {
		lex.Fail(c.Unit.Tokens[0].Pos, "the layout checks are larger than the limit of %d MiB", maxChecks>>20)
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
		if isUserMacro(c.Parser, word) || c.isNumericTypeName(word) {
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
func (c *checkWriter) sizeCondition(n *clc.TypeNode) string {
	if n.Spelling == "" {
		return "1"
	}
	return "sizeof(" + c.protectWords(n.Spelling) + ") == " + strconv.Itoa(n.Size)
}

// isUserMacro reports whether the source or an option defines or undefines a name.
func isUserMacro(p *clc.Parser, name string) bool {
	history := p.Unit.Histories[p.Set.Intern(name)]
	return history != nil && history.SetByUser
}

// isNumericTypeName reports whether a word is the usual name of a built-in scalar
// or vector type, such as "uint" but not "size_t".
func (c *checkWriter) isNumericTypeName(word string) bool {
	n := c.Builtins[word]
	if n == nil || n.String() != word {
		return false
	}
	return n.IsScalar() || n.Kind == clc.Vector
}
