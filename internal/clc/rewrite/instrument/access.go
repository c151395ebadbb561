package instrument

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// pathTo takes apart an expression such as p[i].position.x. steps lists the subscripts,
// members and swizzles in the order of the source. Only the first can follow a pointer, which
// is then root. Otherwise root is a variable, or a value that lies in none.
func pathTo(x syntax.Expr) (steps []syntax.Expr, root syntax.Expr) {
	for root = syntax.Unparen(x); ; {
		operand := operandOf(root)
		if operand == nil {
			break
		}
		steps = append(steps, root)
		if followsPointer(root) {
			root = operand
			break
		}
		root = syntax.Unparen(operand)
	}
	slices.Reverse(steps)
	return steps, root
}

// operandOf returns what a step is applied to, or nil if x is no step.
func operandOf(x syntax.Expr) syntax.Expr {
	switch x := x.(type) {
	case *syntax.Deref:
		return x.X
	case *syntax.Index:
		return x.X
	case *syntax.Member:
		return x.X
	case *syntax.Swizzle:
		return x.X
	}
	return nil
}

func followsPointer(step syntax.Expr) bool { return isPointer(operandOf(step).Type()) }

// mayStray reports whether a step can lead outside what it is applied to.
func mayStray(step syntax.Expr) bool {
	index, ok := step.(*syntax.Index)
	if !ok || followsPointer(step) {
		return followsPointer(step)
	}
	constant, ok := syntax.Unparen(index.I).(*syntax.Const)
	return !ok || constant.Int < 0 || constant.Int >= int64(index.X.Type().Len)
}

// needsChecks reports whether reading or writing x can go astray.
func needsChecks(x syntax.Expr) bool {
	steps, _ := pathTo(x)
	return slices.ContainsFunc(steps, mayStray)
}

// visitOperands visits the pointers and subscripts in x, which is not itself read.
func (r *rewriter) visitOperands(x syntax.Expr) {
	steps, root := pathTo(x)
	r.visit(root)
	for _, step := range steps {
		if index, ok := step.(*syntax.Index); ok {
			r.visit(index.I)
		}
	}
}

// guard collects what has to happen before an access.
type guard struct {
	*rewriter
	// setUp evaluates, once, the operands that the checks and the access share.
	setUp  strings.Builder
	checks []string
}

// hold evaluates x, which has been visited, into a new variable, and returns its name.
func (g *guard) hold(typeName string, x syntax.Expr) string {
	name := g.newName()
	fmt.Fprintf(&g.setUp, "%s %s = (%s); ", typeName, name, g.changed(x))
	return name
}

func (g *guard) holdInteger(x syntax.Expr) string {
	g.visit(x)
	return g.hold("long", x)
}

// holdPointer visits and holds a pointer, and also returns its span.
func (g *guard) holdPointer(x syntax.Expr) (pointer, span string) {
	span = g.spanOf(x)
	return g.hold(typeOf(g.original(x)), x), span
}

// operand visits a value that only the access uses, and returns its text. One with effects
// is evaluated even if the access is left out, and so is one that the operands after it may
// change. Any other stays in place, where the compiler can still fuse a product with the sum
// that it goes into.
func (g *guard) operand(x syntax.Expr, after ...syntax.Expr) string {
	g.visit(x)
	if hasEffects(x) || !isNull(x) && slices.ContainsFunc(after, lendsPointer) {
		return g.hold(typeOf(g.original(x)), x)
	}
	return g.changed(x)
}

// checkMemory adds the check of so many bytes at an address.
func (g *guard) checkMemory(at syntax.Node, site reading.Site, span, address, size string) {
	if span == unchecked {
		return
	}
	check := "clbindgen_check"
	if g.findsPointers {
		check = "clbindgen_find_and_check"
	}
	g.checks = append(g.checks, fmt.Sprintf("%s(%s, %d, %s, %s, %s)", check, state, g.addSite(at, site), span, address, size))
}

func (g *guard) checkIndex(at syntax.Node, site reading.Site, index, length string) {
	g.checks = append(g.checks, fmt.Sprintf("clbindgen_check_index(%s, %d, %s, %s)", state, g.addSite(at, site), index, length))
}

func (g *guard) condition() string { return strings.Join(g.checks, " && ") }

// finish replaces x by an expression that does what access says if the checks pass, and is
// zero otherwise. sample has the same type as access, and may be shorter.
func (g *guard) finish(x syntax.Expr, access, sample string) {
	if len(g.checks) == 0 {
		g.replaceByBlock(x, access)
		return
	}
	if x.Type().Kind == syntax.Void {
		g.replaceByBlock(x, "if ("+g.condition()+") "+access)
		return
	}
	t := g.newName()
	value := fmt.Sprintf("(%s)(%s ? (%s) : (%[1]s)0)", t, g.condition(), access)
	if x.Type().IsRecord() {
		value = fmt.Sprintf("%s ? (%s) : (%s){}", g.condition(), access, t)
	} else if x.Type().Kind == syntax.Opaque { // An event cannot be the value of a conditional.
		value = fmt.Sprintf("%s %s = 0; if (%s) %[2]s = (%[4]s); %[2]s", t, g.newName(), g.condition(), access)
	}
	g.replaceByBlock(x, fmt.Sprintf("typedef %s %s; %s", typeOf(sample), t, value))
}

// replaceByBlock replaces x by the set-up and some statements. The keyword keeps a cast
// before it, as in "(float4)vload4(i, p).x", from becoming a vector literal.
func (g *guard) replaceByBlock(x syntax.Expr, statements string) {
	g.replace(x, fmt.Sprintf("__extension__ ({ %s%s; })", &g.setUp, statements))
}

// place adds the checks for reading or writing x, and returns x as text without effects.
func (g *guard) place(x syntax.Expr, write bool) string {
	steps, root := pathTo(x)
	// The steps into a vector come last. They have no address.
	inMemory := slices.IndexFunc(steps, func(step syntax.Expr) bool { return operandOf(step).Type().Kind == syntax.Vector })
	if inMemory < 0 {
		inMemory = len(steps)
	}
	needsSpan := slices.ContainsFunc(steps[:inMemory], mayStray)

	var text, span string
	switch name, isVariable := root.(*syntax.Name); {
	case followsPointer(steps[0]):
		text, span = g.holdPointer(root)
	case isVariable && needsSpan:
		text, span = name.Var.Name, g.spanOfVariable(name.Var)
	case isVariable:
		text = name.Var.Name
	case isLiteral(root):
		span, text = g.spanOfLiteral(root), g.newName()
		fmt.Fprintf(&g.setUp, "__typeof__(%s) *%s = &%s; ", g.original(root), text, g.changed(root))
		text = "(*" + text + ")"
	default:
		g.visit(root)
		text = g.hold(typeOf(g.original(root)), root)
		if needsSpan {
			span = g.spanOfTemporary(root, g.address("&"+text, syntax.Private))
		}
	}
	for i, step := range steps {
		text = g.applyStep(text, step, write)
		if i == inMemory-1 && needsSpan {
			site := reading.Site{Write: write, Operand: g.forMessage(root)}
			size := "sizeof(" + text + ")"
			if inMemory < len(steps) && step.Type().Len == 3 { // No lane lies in the padding.
				size += " / 4 * 3"
			}
			g.checkMemory(x, site, span, g.address("&"+text, syntax.SpaceOf(step)), size)
		}
	}
	return text
}

func (g *guard) applyStep(text string, step syntax.Expr, write bool) string {
	switch step := step.(type) {
	case *syntax.Index:
		if !mayStray(step) {
			return text + "[" + g.original(step.I) + "]"
		}
		index := g.holdInteger(step.I)
		if vector := step.X.Type(); vector.Kind == syntax.Vector {
			site := reading.Site{Kind: reading.Lane, Write: write, Operand: g.forMessage(step.X)}
			g.checkIndex(step, site, index, fmt.Sprint(vector.Len))
		}
		return text + "[" + index + "]"
	case *syntax.Member:
		if step.Arrow {
			return text + "->" + step.Name
		}
		return text + "." + step.Name
	case *syntax.Swizzle:
		return text + "." + g.spelling(step.To-1)
	}
	return "(*" + text + ")"
}

func (r *rewriter) read(x syntax.Expr) {
	if x.Type().Kind == syntax.Array || x.Type().Kind == syntax.Void || !needsChecks(x) {
		r.visitOperands(x)
		return
	}
	g := &guard{rewriter: r}
	place := g.place(x, false)
	g.finish(x, place, place)
}

func (r *rewriter) assign(x *syntax.Assign) {
	if v := r.trackedVariable(x.X); v != nil && x.Op == 0 {
		span := r.spanOf(x.Y)
		r.replace(x, fmt.Sprintf("(%s = %s, %s = %s, %[1]s)", v.Name, r.changed(x.Y), companion(v, 0), span))
		return
	}
	if !needsChecks(x.X) {
		r.visitOperands(x.X)
		r.visit(x.Y)
		return
	}
	// C leaves the order open. This is Clang's, which programs come to depend on.
	g := &guard{rewriter: r}
	var place, value string
	if x.T.IsRecord() {
		place, value = g.place(x.X, true), g.operand(x.Y)
	} else {
		value, place = g.operand(x.Y, x.X), g.place(x.X, true)
	}
	g.finish(x, place+" "+r.spelling(x.X.Tokens().To)+" "+value, place)
}

func (r *rewriter) incDec(x *syntax.IncDec) {
	if !needsChecks(x.X) {
		r.visitOperands(x.X)
		return
	}
	g := &guard{rewriter: r}
	place, operator := g.place(x.X, true), r.Set.Spelling(x.Op)
	if x.Postfix {
		g.finish(x, place+operator, place)
	} else {
		g.finish(x, operator+place, place)
	}
}
