package instrument

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// isLiteral reports a compound literal or a string: an object with no name.
func isLiteral(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.InitList:
		return true
	case *syntax.Builtin:
		return n.T.Kind == syntax.Array
	}
	return false
}

// spanOfLiteral visits a literal, and makes it leave its span in a variable.
func (r *rewriter) spanOfLiteral(x syntax.Expr) string {
	r.visit(x)
	span, space := r.newSpanVariable(), syntax.SpaceOf(x)
	start := fmt.Sprintf("(%s = %s).start", span, r.spanOfTemporary(x, r.address("&"+r.changed(x), space)))
	r.replace(x, "(*"+r.pointer("__typeof__("+r.original(x)+") *", start, space)+")")
	return span
}

// spanOfTemporary returns the span of a value that lies in no variable. No launch
// proves such an object, so the device always checks it.
func (r *rewriter) spanOfTemporary(x syntax.Expr, start string) string {
	object := r.objectOf(&syntax.Var{Name: r.forMessage(x), Type: x.Type()})
	return spanValue(start, "sizeof("+r.original(x)+")", object)
}
