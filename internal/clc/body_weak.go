package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// namesWeakByPragma returns the names that "#pragma weak" may apply to. Where its
// operand is a macro, they include all that the macro could expand to.
func namesWeakByPragma(u *cpp.Unit) map[lex.Sym]bool {
	weak := map[lex.Sym]bool{}
	for queue := u.WeakPragmaOperands(); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if history := u.Histories[name]; history != nil && !weak[name] {
			for _, m := range history.Defs {
				for _, t := range m.Body {
					queue = append(queue, t.Sym)
				}
			}
		}
		weak[name] = true
	}
	return weak
}
