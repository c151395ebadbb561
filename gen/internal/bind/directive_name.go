package bind

import (
	"strings"

	"github.com/clbindgen/clbindgen/gen/internal/goname"
	"github.com/clbindgen/clbindgen/internal/clc"
)

// readName reads //clbindgen:name, which names the kernel's function in Go.
func readName(b *binder, k *Kernel, d clc.Directive) {
	k.GoName = strings.Join(words(d), " ")
	if err := goname.Check(k.GoName); err != nil {
		b.faults.At(d.Pos, "//clbindgen:name: %v", err)
	}
}
