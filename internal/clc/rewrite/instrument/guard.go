package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// guard collects what has to happen before an access.
type guard struct {
	*rewriter
	// note points to the note that a failed check sets.
	note string
	// setUp evaluates, once, the operands that the checks and the access share.
	setUp  strings.Builder
	checks []string
	// partial, unless it is empty, is the value of a read that is not wholly inside its object.
	partial string
	// lastIndex names the variable that holds the subscript of the latest step.
	lastIndex string
	// element is that of the latest place.
	element element
	// zeroUnless, unless it is empty, names a variable that is false if the access has gone to
	// spare memory, and its value must be replaced by zero.
	zeroUnless string
	// isAligned, unless it is empty, tests a pointer that may be misaligned. anywhere is then the
	// latest place, in a form that works at any address.
	isAligned, anywhere string
	// bytewise, unless it is nil, takes the place of anywhere. If there is no test, it is the only form.
	bytewise *bytewisePlace
}

func (r *rewriter) newGuard(x syntax.Expr) *guard { return &guard{rewriter: r, note: r.noteFor(x)} }

// hold evaluates x, which has been visited, into a new variable, and returns its name.
func (g *guard) hold(typeName string, x syntax.Expr) string {
	name := g.newName()
	fmt.Fprintf(&g.setUp, "%s %s = (%s); ", typeName, name, g.changed(x))
	return name
}

func (g *guard) holdInteger(x syntax.Expr) string {
	if constant, ok := syntax.Unparen(x).(*syntax.Const); ok && x.Tokens().To-x.Tokens().From == 1 && constant.T == syntax.IntType {
		return g.original(x)
	}
	g.visit(x)
	return g.hold("long", x)
}

// holdPointer visits and holds a pointer, and also returns its span.
func (g *guard) holdPointer(x syntax.Expr) (pointer, span string) {
	span = g.spanOf(x)
	if v := g.trackedVariable(x); v != nil { // Only an assignment can change it, which C does not allow here.
		return v.Name, span
	}
	if cast, ok := x.(*syntax.Cast); ok && cast.Implicit && isPointer(cast.X.Type()) { // A built-in function uses it as another type.
		typeName := cast.T.Elem.String() + " *"
		if cast.T.Space != syntax.Private {
			typeName = qualifierOf(cast.T.Space) + " " + typeName
		}
		g.replace(x, "("+typeName+")("+g.changed(x)+")")
		return g.hold(typeName, x), span
	}
	return g.hold(typeOf(g.original(x)), x), span
}

// operand visits a value that only the access uses, and returns its text. One with effects
// is evaluated even if the access is left out, and so is one that the operands after it may
// change. So is a floating-point value, which a compiler may round otherwise under a branch.
func (g *guard) operand(x syntax.Expr, after ...syntax.Expr) string {
	g.visit(x)
	isValue := x.Type().Kind != syntax.Image && x.Type().Kind != syntax.Opaque && !isNull(x)
	if x.Type().Lane().Kind == syntax.Float || hasEffects(x) || isValue && slices.ContainsFunc(after, mayChangeOperand) {
		return g.holdFactors(x)
	}
	return g.changed(x)
}

// holdFactors holds x, which has been visited. Of a product it holds the two factors, since a
// compiler fuses a product only with a sum in the same expression, as in "a[i] += f(x) * y".
func (g *guard) holdFactors(x syntax.Expr) string {
	if x.Type().Lane().Kind == syntax.Float {
		switch x := syntax.Unparen(x).(type) {
		case *syntax.Cast:
			if !x.Implicit && x.T == x.X.Type() { // such as (real)(a * b)
				return g.original(syntax.Span{From: x.From, To: x.X.Tokens().From}) + "(" + g.holdFactors(x.X) + ")"
			}
		case *syntax.Unary:
			return "(" + g.Set.Spelling(x.Op) + " " + g.holdFactors(x.X) + ")"
		case *syntax.Binary:
			if x.Op == '*' {
				return "(" + g.holdValue(x.X) + " * " + g.holdValue(x.Y) + ")"
			}
			if x.Op == ',' {
				fmt.Fprintf(&g.setUp, "%s; ", g.changed(x.X))
				return g.holdFactors(x.Y)
			}
		}
	}
	return g.holdValue(x)
}

func (g *guard) holdValue(x syntax.Expr) string { return g.hold(typeOf(g.original(x)), x) }

// memoryAccess is so many bytes at an address, which must lie in a span. Each is an expression.
type memoryAccess struct {
	span, address, size string
	// unless is what rewriter.hoist has returned for it.
	unless string
	// mayOverread is set for a plain read, to which //clbindgen:overread applies.
	mayOverread bool
}

// checkMemory adds the check of an access, and returns the span that it goes by.
func (g *guard) checkMemory(at syntax.Node, site reading.Site, a memoryAccess) (span string) {
	if a.span == unchecked {
		return unchecked
	}
	span, number := a.span, strconv.Itoa(g.addSite(at, site))
	if g.findsPointers {
		span = g.newName()
		fmt.Fprintf(&g.setUp, "clbindgen_span %s = %s; clbindgen_find(%s, &%[1]s, %[4]s, %s); ", span, a.span, state, a.address, a.size)
	}
	if a.mayOverread {
		number = span + ".overread ? -1 : " + number
	}
	g.checks = append(g.checks, fmt.Sprintf("(%sclbindgen_check(%s, %s, %s, %s, %s))", a.unless, g.note, number, span, a.address, a.size))
	return span
}

// isElement reports an expression such as a[i], where a is surely the start of its object, and i
// has at most 32 bits.
func (r *rewriter) isElement(x syntax.Expr) bool {
	index, ok := syntax.Unparen(x).(*syntax.Index)
	if !ok || !mayStray(index) || !index.I.Type().IsInteger() || index.I.Type().Size > 4 || index.T.Size == 0 {
		return false
	}
	f, v := r.function, variableOf(index.X)
	if v == nil || v.Type.Kind == syntax.Array {
		return v != nil && r.hasSpan(f.addressOf[v])
	}
	return f.isKernel && !f.isCalled && f.assignments[v] == 0 && r.isTracked(v) && slices.Contains(f.Params, v)
}

// checkElement is checkMemory for such an expression, whose index has been held. It takes about
// half of the instructions.
func (g *guard) checkElement(x *syntax.Index, site reading.Site, a memoryAccess) {
	site.Stride, site.Unsigned = x.T.Size, !syntax.Promoted(x.I.Type()).Signed
	isSigned := 1
	if site.Unsigned {
		isSigned = 0
	}
	g.checks = append(g.checks, fmt.Sprintf("(%sclbindgen_check_element(%s, %d, %s, %s, %d, %s))",
		a.unless, g.note, g.addSite(x, site), a.span, g.lastIndex, isSigned, a.size))
}

// canOverread reports whether a read in some space may be of a parameter under //clbindgen:overread.
func (r *rewriter) canOverread(space syntax.Space) bool {
	return r.overreads && space != syntax.Private
}

// readPartly sets the value of a read that is not wholly inside: the bytes that are keep their
// values, and the others are zero. It copies them to a variable of some type. read gives the
// value from that variable's name.
func (g *guard) readPartly(a memoryAccess, space syntax.Space, typeName string, read func(staged string) string) {
	name, i := g.newName(), g.newName()
	address := a.address + " + " + i
	source := g.pointer("const __"+spaceNames[space]+" uchar *", "("+address+")", space)
	g.partial = fmt.Sprintf("({ union { uchar bytes[%s]; %s value; } %s = {{0}}; "+
		"for (int %s = 0; %[4]s < %[1]s; %[4]s++) if (%[5]s.overread && clbindgen_is_inside(%[5]s, %s, 1)) %[3]s.bytes[%[4]s] = *%[7]s; %s; })",
		a.size, typeName, name, i, a.span, address, source, read(name+".value"))
}

func (g *guard) condition() string { return strings.Join(g.checks, " && ") }

// finish replaces x by an expression that does what access says if the checks pass, and is
// zero otherwise. sample has the same type as access, and may be shorter.
func (g *guard) finish(x syntax.Expr, access, sample string) {
	if g.zeroUnless != "" && x.Type().Kind != syntax.Void {
		access = fmt.Sprintf("%s %s = (%s); if (!%s) %[2]s = %[5]s->zero; %[2]s", typeOf(sample), g.newName(), access, g.zeroUnless, state)
	}
	if len(g.checks) == 0 {
		g.replaceByBlock(x, access)
		return
	}
	if x.Type().Kind == syntax.Void {
		g.replaceByBlock(x, "if ("+g.condition()+") "+access)
		return
	}
	t := g.newName()
	var value string
	switch zero := "(" + t + ")"; {
	case g.partial != "":
		value = fmt.Sprintf("%s ? (%s) : %s", g.condition(), access, g.partial)
	case x.Type().IsRecord():
		value = fmt.Sprintf("%s ? (%s) : %s{}", g.condition(), access, zero)
	case x.Type().Kind == syntax.Opaque: // An event cannot be the value of a conditional.
		value = fmt.Sprintf("%s %s = 0; if (%s) %[2]s = (%[4]s); %[2]s", t, g.newName(), g.condition(), access)
	case x.Type().Lane().IsNumber():
		value = fmt.Sprintf("%s ? (%s) : %s%s->zero", g.condition(), access, zero, state)
	default:
		value = fmt.Sprintf("%s ? (%s) : %s0", g.condition(), access, zero)
	}
	if x.Type().Lane().IsNumber() { // The conditional has promoted a small integer.
		value = "(" + t + ")(" + value + ")"
	}
	g.replaceByBlock(x, fmt.Sprintf("typedef %s %s; %s", typeOf(sample), t, value))
}

// replaceByBlock replaces x by the set-up and some statements. The keyword keeps a cast
// before it, as in "(float4)vload4(i, p).x", from becoming a vector literal.
func (g *guard) replaceByBlock(x syntax.Expr, statements string) {
	g.replace(x, fmt.Sprintf("__extension__ ({ %s%s; })", &g.setUp, statements))
}
