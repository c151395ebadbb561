package bind

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/goname"
)

// readName reads //clbindgen:name, which names the kernel's function in Go.
func readName(b *binder, k *Kernel, d clc.Directive) {
	k.GoName = strings.Join(describe.Words(d), " ")
	if err := goname.Check(k.GoName); err != nil {
		b.faults.At(d.Pos, "//clbindgen:name: %v", err)
	}
}
