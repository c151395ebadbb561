package instrument

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Three constructs evaluate an operand, and may then discard it. Each such operand goes into a
// carrier of its own, whose note is passed on only where the operand counts:
//
//	select(a, b, c)      a or b counts only if c chooses it
//	a && b, a || b       a counts only if b does not decide the result alone
//	if (c) v = -v;       c counts only where v is used, since it decides nothing else

// maxDiscardingTokens limits the last two, so that those within each other stay within a
// compiler's limit for nested brackets.
const maxDiscardingTokens = 120

// discardable returns the operands that x may discard after it has evaluated them, and the one that decides that.
func discardable(x syntax.Node) (operands []syntax.Expr, decider syntax.Expr) {
	switch x := x.(type) {
	case *syntax.Call:
		if x.IsBuiltin && x.Name == "select" && len(x.Args) == 3 && x.Args[2].Type().Lane().IsInteger() {
			return x.Args[:2], x.Args[2]
		}
	case *syntax.Binary:
		if isLogical(x) && x.T.IsInteger() && x.To-x.From <= maxDiscardingTokens && isHarmless(x.Y) {
			return []syntax.Expr{x.X}, x.Y
		}
	}
	return nil, nil
}

// isHarmless reports whether x may be evaluated where the program would skip it.
func isHarmless(x syntax.Expr) bool {
	return !hasEffects(x) && !syntax.Holds(x, func(n syntax.Node) bool {
		binary, ok := n.(*syntax.Binary)
		return isRead(n) || ok && (binary.Op == '/' || binary.Op == '%')
	})
}

// addOperands gives a carrier to each operand that x may discard.
func (g *carrierFinder) addOperands(x syntax.Node) {
	operands, _ := discardable(x)
	for _, operand := range operands {
		carrier := &syntax.Var{}
		g.operands[operand], g.discarding = carrier, append(g.discarding, carrier)
		if to := g.into[x]; to != nil {
			g.addEdge(carrier, to)
		}
		g.follow(operand, carrier)
	}
}

// addAdjustment gives a carrier to the condition of an if statement that only changes variables.
func (g *carrierFinder) addAdjustment(s *syntax.If) {
	if s.To-s.From > maxDiscardingTokens {
		return
	}
	var changed []*syntax.Var
	doesMore := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Block, *syntax.Empty, *syntax.ExprStmt, *syntax.If, *syntax.Decl:
			return false
		case *syntax.Assign, *syntax.IncDec:
			object, _ := syntax.ExposedObject(n)
			v := syntax.RootVariable(object)
			changed = append(changed, v)
			return v == nil || !g.plan.isPlain(g.f, v)
		case *syntax.Call:
			return hasEffects(n)
		case syntax.Expr:
			return mayWaitForOthers(n)
		}
		return true
	}
	if syntax.Holds(s.Then, doesMore) || syntax.Holds(s.Else, doesMore) {
		return
	}
	carrier := &syntax.Var{}
	g.operands[s.Cond], g.adjusted[s] = carrier, changed
	g.follow(s.Cond, carrier)
	for _, v := range changed {
		g.addEdge(carrier, v)
	}
}

// isNoted reports whether an operand has a carrier of its own, with a note.
func (r *rewriter) isNoted(operand syntax.Expr) bool {
	return r.carriers.noted[r.carriers.operands[operand]]
}

// visitOperand visits one that may be discarded, and returns its note.
func (r *rewriter) visitOperand(x syntax.Expr) (note string) {
	r.visitNewValue(x, r.carriers.operands[x])
	if !r.isNoted(x) {
		return "0"
	}
	return r.noteOf(r.carriers.operands[x])
}

// selection visits a call of select. Compilers evaluate arguments from the left, so the notes are
// ready when its condition passes them on.
func (r *rewriter) selection(x *syntax.Call) {
	first, second := r.visitOperand(x.Args[0]), r.visitOperand(x.Args[1])
	test, name := x.Args[2], r.newName()
	r.visit(test)
	takesFirst, takesSecond := "!"+name, name
	if t := test.Type(); t.Kind == syntax.Vector { // The top bit of each lane chooses.
		lanes := fmt.Sprintf("as_%s%d(%s)", syntax.IntegerOf(t.Elem.Size, true), t.Len, name)
		takesFirst, takesSecond = "!all("+lanes+")", "any("+lanes+")"
	}
	r.replace(test, fmt.Sprintf("__extension__ ({ %s %s = (%s); clbindgen_pass(%s, %s ? %s : 0); clbindgen_pass(%[4]s, %[7]s ? %s : 0); %[2]s; })",
		typeOf(r.original(test)), name, r.changed(test), r.noteFor(x), takesFirst, first, takesSecond, second))
}

// logical visits "a && b" or "a || b". After a bad read in a, it evaluates b whatever a is.
func (r *rewriter) logical(x *syntax.Binary) {
	note := r.visitOperand(x.X)
	r.visit(x.Y)
	not := "" // "a || b" is "!(!a && !b)".
	if x.Op == lex.OrOr {
		not = "!"
	}
	r.replace(x, fmt.Sprintf("__extension__ ({ bool %s = %s(%s); bool %s = (%[1]s || (uint)%[5]s != 0) && %[2]s(%[6]s); "+
		"clbindgen_pass(%s, %[4]s ? %[5]s : 0); %[2]s(%[1]s && %[4]s); })",
		r.newName(), not, r.changed(x.X), r.newName(), note, r.changed(x.Y), r.noteFor(x)))
}

// adjustment visits an if statement that only changes variables. They get the note of its condition,
// whichever branch runs.
func (r *rewriter) adjustment(s *syntax.If) {
	note := r.visitOperand(s.Cond)
	r.visit(s.Then)
	r.visit(s.Else)
	text := r.changed(s)
	for _, v := range r.carriers.adjusted[s] {
		text += fmt.Sprintf("clbindgen_pass(%s, %s); ", r.noteInto(v), note)
	}
	r.replace(s, "{ "+text+"}")
}
