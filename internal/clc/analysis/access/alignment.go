package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// A pointer that is not surely aligned puts its object in doubt, since the build with checks can
// read and write at any address. Only a function that needs the alignment even there, such as an
// atomic, can refuse a launch.

// evalFollowed evaluates the pointer in an expression such as *p, p[i] or p->x.
func (m *machine) evalFollowed(x syntax.Expr) *value {
	p := m.eval(x)
	m.noteAlignment(x, p, "", false)
	return p
}

// noteAlignmentOfArguments is noteAlignment for the pointers that a built-in function is given.
func (m *machine) noteAlignmentOfArguments(f *builtin.Function, x *syntax.Call, args []operand) {
	function := ""
	if f.Is(builtin.Atomic | builtin.SecondResult) { // A copy needs no alignment if it is empty.
		function = x.Name
	}
	for i, arg := range args {
		m.noteAlignment(x.Args[i], arg.value, function, f.WritesThrough(i))
	}
}

// noteAlignment adds a test of p, the value of x, if that may be misaligned. function names the
// built-in function for which that would be a fault, and is empty if it only calls for the checks.
func (m *machine) noteAlignment(x syntax.Expr, p *value, function string, write bool) {
	needed, ok := m.Misaligned[x]
	if !ok {
		return
	}
	for _, t := range p.targets {
		reached := m.And(m.path.all, t.cond)
		switch {
		case t.param < 0 || reached == bounds.False:
		case m.AlignmentOf(m.objects[t.param], t.param < len(m.kernel.Params)) < needed:
			m.doubt(t.param, x.Tokens().From, reasonMisaligned)
		default:
			use := specialUse{kind: bounds.Alignment, function: function}
			m.addAccess(accessKey{t.param, t.offset, reached, extent{size: needed}, write, use}, x.Tokens().From)
		}
	}
}
