package describe

import (
	"fmt"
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

var marks = map[string]mark{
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

// MarkParams applies a kernel's //clbindgen:overread and //clbindgen:specialize to params, which
// has an entry for each of its parameters. It returns a [*clc.Error] for each fault in them.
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
			switch i := slices.Index(names, name); {
			case i < 0:
				fail(d.ArgsPos, "%s is not a parameter%s", name, suggest.Hint(name, names))
			case !m.suits(&k.Params[i]):
				fail(d.ArgsPos, "%s cannot be %s: it is not %s", name, m.participle, m.kind)
			default:
				m.set(&params[i])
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
