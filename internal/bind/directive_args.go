package bind

import "github.com/clbindgen/clbindgen/internal/clc"

// readArgs reads //clbindgen:args, which asks for a struct of named arguments.
func readArgs(b *binder, k *Kernel, d clc.Directive) {
	k.ArgsStruct = true
	b.checkNoArguments(d)
}
