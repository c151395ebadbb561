package bind

import "github.com/clbindgen/clbindgen/parser"

// readSkip reads //clbindgen:skip, which leaves the kernel without a binding.
// Any text after it is taken to be the user's reason.
func readSkip(_ *binder, k *Kernel, _ parser.Directive) {
	k.skip = true
}
