package bind

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// readOptional reads //clbindgen:optional, which names the buffers that may be nil.
func readOptional(b *binder, k *Kernel, d clc.Directive) {
	if len(describe.Words(d)) == 0 {
		b.faults.At(d.Pos, "//clbindgen:optional needs the name of a pointer parameter")
	}
	k.optional = append(k.optional, d)
}

// applyOptional finds the parameters that the directives name.
func (b *binder) applyOptional(k *Kernel) {
	var params []string
	for _, p := range k.Params {
		params = append(params, p.Name)
	}
	for _, d := range k.optional {
		for _, name := range describe.Words(d) {
			switch i := slices.Index(params, name); {
			case i < 0:
				b.faults.At(d.ArgsPos, "%s is not a parameter%s", name, suggest.Hint(name, params))
			case !k.Params[i].Pointer || k.Params[i].Space == clc.Local:
				b.faults.At(d.ArgsPos, "%s cannot be optional: only a pointer to global or constant memory can be NULL", name)
			default:
				k.optionalParams = append(k.optionalParams, i)
			}
		}
	}
}
