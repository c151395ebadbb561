package bind

import "github.com/clbindgen/clbindgen/internal/clc"

// readRoundUp reads //clbindgen:roundup, the promise that the kernel ignores extra work-items.
func readRoundUp(b *binder, k *Kernel, d clc.Directive) {
	k.roundUp = true
	b.checkNoArguments(d)
}
