package bind

import "github.com/clbindgen/clbindgen/parser"

// readArgs reads //clbindgen:args, which asks for a struct of named arguments.
func readArgs(b *binder, k *Kernel, d parser.Directive) {
	k.ArgsStruct = true
	b.checkNoArguments(d)
}
