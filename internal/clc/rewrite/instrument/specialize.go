package instrument

import (
	"fmt"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// specialize makes some of a kernel's parameters constants. Each gets another name, and a variable
// of its type takes its place, so that the kernel may still assign to it.
func (r *rewriter) specialize(k *Kernel, values []reading.Value) {
	for _, v := range values {
		param := k.Tree.Params[v.Param]
		if param.Index < 0 {
			continue
		}
		argument := "clbindgen_given_" + strconv.Itoa(v.Param)
		r.replace(syntax.Span{From: param.Index, To: param.Index + 1}, argument)
		r.startBlock(k.Tree.Body, fmt.Sprintf("__typeof__(%s) %s = (__typeof__(%[1]s))%#[3]x;", argument, param.Name, v.Bits))
	}
}
