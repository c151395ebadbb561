package bind

import "github.com/clbindgen/clbindgen/internal/clc"

// readSkip reads //clbindgen:skip, which leaves the kernel without a binding.
// Any text after it is taken to be the user's reason.
func readSkip(_ *binder, k *Kernel, _ clc.Directive) {
	k.skip = true
}
