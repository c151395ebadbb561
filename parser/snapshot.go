package parser

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/cpp"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
	"github.com/clbindgen/clbindgen/parser/internal/reach"
)

// maxChecks limits the bytes of all checks, which long names could blow up.
const maxChecks = 64 << 20

// section is a run of checks on one thing.
type section struct {
	what string // as Lines.Check
	pos  Pos
	text strings.Builder
}

// checker writes the checks that follow a program's own text.
//
// A kernel that a device could leave out has a mark: a macro that the snapshot
// defines wherever the kernel is declared. Its checks, and those of types that
// only such kernels take, apply only if it is defined.
type checker struct {
	*parser
	marks    cpp.Marks
	sections []*section
	current  *section
	size     int
	serial   int

	types    map[*node]*typeUse
	order    []*node         // parts before the types that hold them
	words    map[string]bool // the names that macros must not replace
	features features
}

func (p *Program) snapshot(kernels []*Kernel, consts []*Const) *Snapshot {
	c := &checker{
		parser: p.parser, types: map[*node]*typeUse{}, words: map[string]bool{},
		marks: cpp.Marks{Branches: map[*cpp.Branch][]string{}, Functions: map[lex.Sym][]string{}},
	}
	for _, v := range consts {
		c.constantCheck(v)
	}
	usesMacros := len(c.sections)
	for i, k := range kernels {
		c.signature(k, p.routines[k], "clbindgen_kernel_"+strconv.Itoa(i+1))
	}
	c.layouts()

	var text cpp.Text
	c.unit.Flatten(&text, c.marks)
	if len(c.sections) > 0 {
		text.From("", 0, "")
		text.Add("\n/* These fail to build if the device sees a declaration otherwise than the bindings do. */\n")
		c.write(&text, c.sections[:usesMacros])
		text.From("", 0, "")
		text.Add(c.preamble())
		c.write(&text, c.sections[usesMacros:])
	}
	out := &Snapshot{Source: text.String()}
	for _, run := range text.Runs {
		out.Lines = append(out.Lines, Lines(run))
	}
	return out
}

func (c *checker) write(text *cpp.Text, sections []*section) {
	for _, s := range sections {
		text.From(c.unit.Relative(s.pos.File), s.pos.Line, s.what)
		text.Add(s.text.String())
	}
}

func (c *checker) begin(what string, pos Pos) {
	c.current = &section{what: what, pos: pos}
	c.sections = append(c.sections, c.current)
}

func (c *checker) line(format string, args ...any) {
	n, _ := fmt.Fprintf(&c.current.text, format+"\n", args...)
	if c.size += n; c.size > maxChecks {
		lex.Fail(c.unit.Tokens[0].Pos, "the layout checks are larger than the limit of %d MiB", maxChecks>>20)
	}
}

// use returns text after noting the words in it.
func (c *checker) use(text string) string {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" ()[]*,.", r) }) {
		c.words[word] = true
	}
	return text
}

// preamble makes the checks mean what they say, whatever the program left defined.
func (c *checker) preamble() string {
	var b strings.Builder
	c.use("__kernel void typedef char sizeof")
	for _, word := range slices.Sorted(maps.Keys(c.words)) {
		// A driver's own macros stay: PoCL renames a member called "length" with one.
		n := c.builtins[word]
		if name := c.unit.Names[c.Set.Intern(word)]; name != nil && name.User || n != nil && (n.isScalar() || n.Kind == Vector) && n.String() == word {
			b.WriteString("#undef " + word + "\n")
		}
	}
	for i, extension := range []string{"cl_khr_fp64", "cl_khr_fp16", "cl_khr_3d_image_writes"} {
		// Only a program that turns extensions on and off can have left one off.
		if c.features&(1<<i) != 0 && c.Set.Seen("disable") {
			fmt.Fprintf(&b, "#ifdef %s\n#pragma OPENCL EXTENSION %[1]s : enable\n#endif\n", extension)
		}
	}
	return b.String()
}

// presence returns the condition under which a device has a kernel, or "" if
// all are taken to have it.
func (c *checker) presence(r *routine, mark string, uses features) string {
	var terms []string
	if !slices.ContainsFunc(r.declared, func(place int) bool { return c.unit.BranchAt(place) == nil }) {
		for _, place := range r.declared {
			b := c.unit.BranchAt(place)
			c.marks.Branches[b] = append(c.marks.Branches[b], mark)
		}
		name := c.unit.Tokens[r.name].Sym
		c.marks.Functions[name] = append(c.marks.Functions[name], mark)
		terms = append(terms, "defined("+mark+")")
	}
	// A macro that lists types may leave double out, and then no check can name it.
	if uses&usesDouble != 0 && c.graph.Varies(r.name) && c.unit.Macro(c.Set.Intern("cl_khr_fp64")) != nil {
		terms = append(terms, "defined(cl_khr_fp64)")
	}
	return strings.Join(terms, " && ")
}

// signature declares a kernel again, with the types that the bindings assume.
func (c *checker) signature(k *Kernel, r *routine, mark string) {
	var uses features
	params := make([]string, len(r.params))
	for i, param := range r.params {
		params[i] = c.use(c.parameterType(param))
		if uses |= param.pointee().uses; param.Kind == Image3D && param.access > ReadOnly {
			uses |= uses3DWrites
		}
	}
	if len(params) == 0 {
		params = []string{"void"}
	}
	c.features |= uses
	condition := c.presence(r, mark, uses)
	c.begin("signature of kernel "+k.Name, k.Pos)
	if condition != "" {
		c.line("#if %s", condition)
	}
	c.line("__kernel void %s(%s);", c.use(k.Name), strings.Join(params, ", "))
	for i, param := range r.params {
		t := param.pointee()
		if leaf := t.leaf().base(); leaf.tagKind != Void {
			c.need(leaf, condition != "")
		} else if leaf.notValue != nil || leaf.Kind == Vector && c.builtins[leaf.spelling] != leaf {
			c.assert(k.Name+"_"+k.Params[i].Name, "%s", c.sizeIs(leaf))
		}
	}
	if condition == "" {
		return
	}
	if !reach.IsLibrary(k.Name) {
		// This clashes with the kernel if the device has it after all.
		c.line("#else\ntypedef char %s;", k.Name)
	}
	c.line("#endif")
}

// pointee returns what a parameter points to, or else its own type.
func (p parameter) pointee() *node {
	if p.form == pointer {
		return p.elem.node
	}
	return p.node
}

// parameterType spells a parameter's type without the typedefs that a macro
// could change.
func (c *checker) parameterType(param parameter) string {
	t := param.pointee()
	name := t.leaf().base().spelling
	switch {
	case name == "":
		return c.spell(param.from, param.to)
	case t.isImage():
		return "__" + max(param.access, ReadOnly).String() + " " + name
	case param.form != pointer:
		return name
	}
	if param.elem.isVolatile {
		name = "volatile " + name
	}
	if param.elem.constant {
		name = "const " + name
	}
	name = "__" + param.elem.space.String() + " " + name
	if t.Kind != Array {
		return name + " *"
	}
	name += " (*)"
	for ; t.Kind == Array; t = t.elem.node {
		name += "[" + strconv.Itoa(t.Len) + "]"
	}
	return name
}
