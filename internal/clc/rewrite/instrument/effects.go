package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// hasEffects reports whether leaving x out could change more than its value.
func hasEffects(x syntax.Expr) bool {
	return syntax.Holds(x, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign, *syntax.IncDec, *syntax.StmtExpr:
			return true
		case *syntax.Call:
			if n.Func != nil || hasPointerArgument(n) {
				return true
			}
		}
		return mayWaitForOthers(n)
	})
}

// mayChangeOperand reports whether x makes a call that may change what the expression around x reads.
func mayChangeOperand(x syntax.Expr) bool {
	return syntax.Holds(x, func(n syntax.Node) bool {
		call, ok := n.(*syntax.Call)
		return ok && (!call.IsBuiltin || hasMemoryArgument(call))
	})
}

// mayWaitForOthers reports code that all work-items of a group may have to reach. It does
// not look into the program's own functions.
func mayWaitForOthers(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.BadStmt:
		return true
	case *syntax.BadExpr:
		return n.To-n.From > 1
	case *syntax.Call:
		return n.Func == nil && (!n.IsBuiltin || builtin.Called(n).Is(builtin.Collective))
	}
	return false
}

func hasPointerArgument(x *syntax.Call) bool {
	return slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return isPointer(arg.Type()) })
}
