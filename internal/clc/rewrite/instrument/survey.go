package instrument

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/recursion"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// function is the kernel, or a function that it reaches.
type function struct {
	*syntax.Function
	Header
	calls []*syntax.Call
	// untracked holds the variables that can change unseen: those whose address is taken.
	// unreadNames holds the names in code that could not be read.
	untracked   map[*syntax.Var]bool
	unreadNames map[lex.Sym]bool
	// synchronizes reports that it, or a function that it calls, waits for other work-items.
	synchronizes bool
	fromMemory   fromMemory

	// spanVariables names the variables for spans that its rewritten body must declare.
	spanVariables []string
	// mayLeaveLoop reports that one of its loops is in rewriter.mayLeave.
	mayLeaveLoop bool
}

// survey returns the functions that the kernel reaches, each after those that it calls.
func (r *rewriter) survey() (functions []*function, err error) {
	r.text = newText(r.program.Unit)
	refuse := func(n syntax.Node, format string, args ...any) {
		if err == nil {
			err = &reading.Gap{Place: r.placeOf(n), Reason: fmt.Sprintf(format, args...)}
		}
	}
	cycles := recursion.Cycles[*syntax.Function]{
		Callees: func(tree *syntax.Function) (callees []*syntax.Function) {
			f := r.surveyFunction(tree, refuse)
			r.callees[tree] = f
			for _, call := range f.calls {
				callees = append(callees, call.Func)
			}
			return callees
		},
		Done: func(component []*syntax.Function) {
			f := r.callees[component[0]]
			for _, call := range f.calls {
				if len(component) > 1 || call.Func == f.Function {
					refuse(f.Body, "%s is recursive", f.Function.Name)
				}
				f.synchronizes = f.synchronizes || r.callees[call.Func].synchronizes
			}
			functions = append(functions, f)
		},
	}
	cycles.Visit(r.kernel)
	return functions, err
}

func (r *rewriter) surveyFunction(tree *syntax.Function, refuse func(syntax.Node, string, ...any)) *function {
	f := &function{Function: tree, Header: r.program.Header(tree), untracked: map[*syntax.Var]bool{}, unreadNames: map[lex.Sym]bool{}}
	f.fromMemory = variablesFromMemory(tree.Body)
	syntax.Walk(tree.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.AddressOf:
			f.untracked[syntax.RootVariable(n.X)] = true
		case *syntax.Name:
			if n.Var.Space == syntax.Global {
				refuse(n, "it uses the variable %s, which a second build of the program would not share", n.Var.Name)
			}
		case *syntax.Call:
			if n.Func != nil {
				f.calls = append(f.calls, n)
			} else if r.program.IsDeclared(n.Name) && !r.program.IsDefined(n.Name) {
				refuse(n, "it calls %s, which is not in its source", n.Name)
			}
		case *syntax.BadStmt, *syntax.BadExpr:
			for _, t := range r.Tokens[n.Tokens().From:n.Tokens().To] {
				f.unreadNames[t.Sym] = true
			}
		}
		f.synchronizes = f.synchronizes || mayWaitForOthers(n)
		return true
	})
	return f
}

// isTracked reports whether v is a pointer that has a span of its own.
func (r *rewriter) isTracked(v *syntax.Var) bool {
	f := r.function
	return isPointer(v.Type) && !v.Shared && v.Index >= 0 && !f.untracked[v] && !f.unreadNames[r.Tokens[v.Index].Sym]
}
