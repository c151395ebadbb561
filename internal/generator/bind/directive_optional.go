package bind

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/parser"
)

// readOptional reads //clbindgen:optional, which names the buffers that may be nil.
func readOptional(b *binder, k *Kernel, d parser.Directive) {
	names := words(d)
	if len(names) == 0 {
		b.faults.At(d.Pos, "//clbindgen:optional needs the name of a pointer parameter")
	}
	if k.Err != nil {
		return // Its parameters may be incomplete.
	}
	var params []string
	for _, p := range k.Params {
		params = append(params, p.Name)
	}
	for _, name := range names {
		switch i := slices.Index(params, name); {
		case i < 0:
			b.faults.At(d.ArgsPos, "kernel %s has no parameter %s%s", k.Name, name, suggest.Hint(name, params))
		case !k.Params[i].Pointer || k.Params[i].Space == parser.Local:
			b.faults.At(d.ArgsPos, "parameter %s of kernel %s cannot be optional: only a pointer to global or constant memory can be NULL", name, k.Name)
		default:
			k.optional = append(k.optional, i)
		}
	}
}
