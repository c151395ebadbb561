package bind

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// readMarks reads the directives that name parameters, such as //clbindgen:optional. Package
// describe applies them, since they also hold for source that is read at run time.
func readMarks(*binder, *Kernel, clc.Directive) {}

// checkMarks reports the names in those directives that are not parameters of the right kind.
func (b *binder) checkMarks(k *Kernel) {
	b.faults = append(b.faults, describe.MarkParams(k.Kernel, make([]spec.Param, len(k.Params)))...)
}
