package describe

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// mark is a directive that says something about the parameters which it names.
type mark struct {
	// participle is what such a parameter is, and kind what it must be, for messages.
	participle, kind string
	suits            func(*clc.Param) bool
	set              func(*spec.Param)
}

// takesBuffer reports a pointer to global or constant memory.
func takesBuffer(p *clc.Param) bool { return p.Pointer && p.Space != clc.Local }

var marks = map[string]mark{
	"optional": {
		participle: "optional", kind: "a global or constant pointer", suits: takesBuffer,
		set: func(p *spec.Param) { p.Optional = true },
	},
	"untyped": {
		participle: "untyped", kind: "a global or constant pointer", suits: takesBuffer,
		set: func(p *spec.Param) { p.Untyped = true },
	},
	"overread": {
		participle: "overread", kind: "a pointer",
		suits: func(p *clc.Param) bool { return p.Pointer },
		set:   func(p *spec.Param) { p.Overread = true },
	},
	"specialize": {
		participle: "specialized", kind: "an integer",
		suits: func(p *clc.Param) bool { return !p.Pointer && (clc.IsInteger(p.Type.Kind) || p.Type.Kind == clc.Enum) },
		set:   func(p *spec.Param) { p.Specialized = true },
	},
}

// NamesParams reports whether the directive of that name is one that [MarkParams] applies.
func NamesParams(directive string) bool { return marks[directive].set != nil }

// Participle says what such a directive makes a parameter, as "specialized" does.
func Participle(directive string) string { return marks[directive].participle }

// IsPattern reports whether word is a pattern for [path.Match], and not a plain name.
func IsPattern(word string) bool { return strings.ContainsAny(word, "*?[") }

// Select returns the indices of k's parameters that a name or pattern matches, and that suit
// the directive of that name.
func Select(k *clc.Kernel, directive, word string) (indices []int) {
	for i := range k.Params {
		if isMatch, _ := path.Match(word, k.Params[i].Name); isMatch && marks[directive].suits(&k.Params[i]) {
			indices = append(indices, i)
		}
	}
	return indices
}

// MarkParams applies the directives that name a kernel's parameters to params, which
// has an entry for each of those. It returns a [*clc.Error] for each fault in them.
func MarkParams(k *clc.Kernel, params []spec.Param) (faults []error) {
	fail := func(pos clc.Pos, format string, args ...any) {
		faults = append(faults, &clc.Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
	}
	var names []string
	for _, p := range k.Params {
		names = append(names, p.Name)
	}
	for _, d := range k.Directives {
		m, isMark := marks[d.Name]
		if !isMark {
			continue
		}
		if len(Words(d)) == 0 {
			fail(d.Pos, "//clbindgen:%s needs the name of %s parameter", d.Name, m.kind)
		}
		for _, name := range Words(d) {
			selected := Select(k, d.Name, name)
			for _, i := range selected {
				m.set(&params[i])
			}
			switch {
			case len(selected) > 0:
			case IsPattern(name):
				fail(d.ArgsPos, "%s matches no parameter that can be %s", name, m.participle)
			case slices.Contains(names, name):
				fail(d.ArgsPos, "%s cannot be %s: it is not %s", name, m.participle, m.kind)
			default:
				fail(d.ArgsPos, "%s is not a parameter%s", name, suggest.Param(name, names))
			}
		}
	}
	return faults
}

// Words splits the arguments of a directive that takes names.
func Words(d clc.Directive) []string {
	args, _, _ := strings.Cut(d.Args, "//")
	return strings.Fields(strings.ReplaceAll(args, ",", " "))
}
