package bind

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
)

// readOverread reads //clbindgen:overread, which names the buffers past whose ends a read gives
// zero. Package describe applies it, since it also holds for source that is read at run time.
func readOverread(*binder, *Kernel, clc.Directive) {}

// checkOverread reports the names that are no pointer parameters.
func (b *binder) checkOverread(k *Kernel) {
	_, faults := describe.Overread(k.Kernel)
	b.faults = append(b.faults, faults...)
}
