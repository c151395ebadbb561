package bind

import "github.com/clbindgen/clbindgen/parser"

// readRoundUp reads //clbindgen:roundup, the promise that the kernel ignores extra work-items.
func readRoundUp(b *binder, k *Kernel, d parser.Directive) {
	k.roundUp = true
	b.checkNoArguments(d)
}
