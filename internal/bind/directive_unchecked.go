package bind

import "github.com/clbindgen/clbindgen/internal/clc"

// readUnchecked reads //clbindgen:unchecked, which turns off the bounds checks, both before
// a launch and on the device. Any text after it is taken to be the user's reason. Package
// describe applies it, since it also holds for source that is read at run time.
func readUnchecked(*binder, *Kernel, clc.Directive) {}
