package bind

import "github.com/clbindgen/clbindgen/internal/clc"

// readRequire reads //clbindgen:require, a condition on a launch's arguments.
// Its names are resolved when it is compiled to Go.
func readRequire(b *binder, k *Kernel, d clc.Directive) {
	condition := b.parseExpressions(d)
	if condition == nil {
		return
	}
	if condition.Len() != 1 {
		b.faults.At(d.Pos, "//clbindgen:require takes one condition; join several with &&")
		return
	}
	k.Requires = append(k.Requires, condition)
}
