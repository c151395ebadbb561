package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// Overread returns the indices of the parameters that a kernel's //clbindgen:overread
// directives name, and a [*clc.Error] for each fault in those directives.
func Overread(k *clc.Kernel) (indices []int, faults []error) {
	fail := func(pos clc.Pos, format string, args ...any) {
		faults = append(faults, &clc.Error{Pos: pos, Msg: fmt.Sprintf(format, args...)})
	}
	var params []string
	for _, p := range k.Params {
		params = append(params, p.Name)
	}
	for _, d := range k.Directives {
		if d.Name != "overread" {
			continue
		}
		if len(Words(d)) == 0 {
			fail(d.Pos, "//clbindgen:overread needs the name of a pointer parameter")
		}
		for _, name := range Words(d) {
			switch i := slices.Index(params, name); {
			case i < 0:
				fail(d.ArgsPos, "%s is not a parameter%s", name, suggest.Hint(name, params))
			case !k.Params[i].Pointer:
				fail(d.ArgsPos, "%s cannot be overread: it is not a pointer", name)
			default:
				indices = append(indices, i)
			}
		}
	}
	return indices, faults
}

// Words splits the arguments of a directive that takes names.
func Words(d clc.Directive) []string {
	args, _, _ := strings.Cut(d.Args, "//")
	return strings.Fields(strings.ReplaceAll(args, ",", " "))
}
