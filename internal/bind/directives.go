package bind

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// Directive is one kind of //clbindgen: comment.
type Directive struct {
	Name string
	// Example is a sample of its arguments, and Summary says what it does.
	// Both are shown by clbindgen help.
	Example, Summary string

	// repeats is set if a kernel may have more than one.
	repeats bool
	// read records the directive in the kernel below it. It is nil for a directive
	// that concerns the whole program, and so may stand anywhere.
	read func(b *binder, k *Kernel, d clc.Directive)
}

// Directives lists all the directives, in the order of the help text.
var Directives = []Directive{
	{Name: "global", Example: "w, h", Summary: "the work size, from parameters and len(buffer)", read: readGlobal},
	{Name: "group", Example: "16, 16", Summary: "the default group size", read: readGroup},
	{Name: "roundup", Summary: "the kernel ignores extra work-items", read: readRoundUp},
	{Name: "require", Example: "len(a) >= n", Summary: "a condition checked before each launch", read: readRequire, repeats: true},
	{Name: "optional", Example: "bias, mask", Summary: "nil is NULL for these buffers", read: readMarks, repeats: true},
	{Name: "untyped", Example: "src, dst", Summary: "these pointers take any buffer", read: readMarks, repeats: true},
	{Name: "overread", Example: "in, other", Summary: "a read past these buffers gives zero", read: readMarks, repeats: true},
	{Name: "specialize", Example: "radius", Summary: "build for each value of these integers", read: readMarks, repeats: true},
	{Name: "unchecked", Summary: "run the kernel with no bounds checks", read: readUnchecked},
	{Name: "name", Example: "Blur", Summary: "the Go name", read: readName},
	{Name: "args", Summary: "also generate a struct of named arguments", read: readArgs},
	{Name: "skip", Summary: "generate nothing", read: readSkip},
	{Name: "const", Example: "TILE", Summary: "export a macro; may stand anywhere", repeats: true},
	{Name: "tune", Example: "TILE = 8, 16", Summary: "values to try, or where and a condition", repeats: true},
}

// lookUp returns the kind of directive that d is. For an unknown one it records
// a fault and returns nil.
func lookUp(d clc.Directive, faults *Faults) *Directive {
	var names []string
	for i := range Directives {
		if Directives[i].Name == d.Name {
			return &Directives[i]
		}
		names = append(names, Directives[i].Name)
	}
	slices.Sort(names)
	hint := suggest.Hint(d.Name, names)
	if d.Name == "" {
		hint = "; put no space after the colon"
	} else if hint == "" {
		hint = "; the directives are " + strings.Join(names, ", ")
	}
	faults.At(d.Pos, "unknown directive //clbindgen:%s%s", d.Name, hint)
	return nil
}

// readDirectives reads the directives above a kernel that concern it alone.
func (b *binder) readDirectives(k *Kernel) {
	seen := map[string]clc.Pos{}
	for _, d := range k.Directives {
		kind := lookUp(d, &b.faults)
		if kind == nil || kind.read == nil {
			continue
		}
		if pos, again := seen[d.Name]; again && !kind.repeats {
			b.faults.At(d.Pos, "kernel %s already has a //clbindgen:%s, at %s", k.Name, d.Name, pos)
			continue
		}
		seen[d.Name] = d.Pos
		kind.read(b, k, d)
	}
}

// programDirectives returns those of one kind, wherever in the program they stand.
func (b *binder) programDirectives(name string) []clc.Directive {
	all := slices.Clone(b.program.Model.Directives)
	for _, k := range b.program.Model.Kernels {
		all = append(all, k.Directives...)
	}
	return slices.DeleteFunc(all, func(d clc.Directive) bool { return d.Name != name })
}

// checkLooseDirectives reports the directives that need a kernel and are above none.
func (b *binder) checkLooseDirectives() {
	for _, d := range b.program.Model.Directives {
		if kind := lookUp(d, &b.faults); kind != nil && kind.read != nil {
			b.faults.At(d.Pos, "//clbindgen:%s is not above a kernel; put it directly above the kernel's definition", d.Name)
		}
	}
}

// checkNoArguments reports any arguments of d.
func (b *binder) checkNoArguments(d clc.Directive) {
	if len(describe.Words(d)) > 0 {
		b.faults.At(d.ArgsPos, "//clbindgen:%s takes no arguments", d.Name)
	}
}
