package instrument

import (
	"fmt"
	"slices"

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
	if syntax.RootVariable(x) == nil {
		r.visit(root)
	}
	for _, step := range steps {
		if index, ok := step.(*syntax.Index); ok {
			r.visit(index.I)
		}
	}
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
	start := text
	var subscripts []string
	for i, step := range steps[:inMemory] {
		before := text
		if text = g.applyStep(text, step, write); !mayStray(step) {
			continue
		}
		subscripts = append(subscripts, g.lastIndex)
		g.element = element{text: text, spare: g.spareFor(steps[:i+1], write)}
		if _, isArrow := step.(*syntax.Member); isArrow {
			g.element.text = "(*" + before + ")"
		}
	}
	if !write && !slices.ContainsFunc(steps[:inMemory], func(step syntax.Expr) bool { return mayStray(step) && !startsInside(step) }) {
		g.element.subscripts = subscripts
	}
	whole, access := text, memoryAccess{span: span}
	if needsSpan {
		last := steps[inMemory-1]
		access.address, access.size = g.address("&"+whole, syntax.SpaceOf(last)), "sizeof("+whole+")"
		if inMemory < len(steps) && last.Type().Len == 3 { // No lane lies in the padding.
			access.size += " / 4 * 3"
		}
		if index, ok := steps[0].(*syntax.Index); ok && followsPointer(index) && !slices.ContainsFunc(steps[1:inMemory], mayStray) {
			access.unless = g.hoist(root, index.I, index.T.Size, index.T.Size)
		}
		access.mayOverread = !write && g.canOverread(syntax.SpaceOf(last))
		site := reading.Site{Write: write, Operand: g.forMessage(root)}
		// A read that chooses between two addresses is quicker on a GPU if its check is of the address too.
		isByIndex := inMemory == 1 && g.isElement(last) && g.element.spare != spareZeros
		if isByIndex && !access.mayOverread && (len(steps) == 1 || last.Type().Len != 3) {
			g.checkElement(last.(*syntax.Index), site, access)
		} else {
			access.span = g.checkMemory(x, site, access)
		}
	}
	for _, step := range steps[inMemory:] {
		text = g.applyStep(text, step, write)
	}
	if slices.ContainsFunc(steps[inMemory:], mayStray) {
		g.element = element{} // A bad lane lies outside spare memory too.
	} else if lanes := text[len(whole):]; access.mayOverread {
		g.readPartly(access, syntax.SpaceOf(steps[inMemory-1]), typeOf(whole), func(staged string) string { return staged + lanes })
	}
	intoVector, lanes, rounds := steps[inMemory:], text[len(whole):], g.program.RoundsLocalAddresses
	if rounds && mayBeRounded(steps[:inMemory], root) {
		g.bytewise = g.newBytewisePlace(whole, syntax.Local, intoVector, lanes)
	} else if needed, ok := g.Misaligned[root]; ok {
		space := root.Type().Space
		g.isAligned = isAligned(g.address(start, space), needed)
		// Given the whole vector, a compiler would write its other lanes too, or take each lane to be aligned.
		if rounds && space == syntax.Local || write && len(intoVector) > 0 && !isOneLane(intoVector) {
			g.bytewise = g.newBytewisePlace(whole, space, intoVector, lanes)
		} else {
			g.anywhere = g.unaligned(whole, space, intoVector, lanes)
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
		g.lastIndex = index
		if vector := step.X.Type(); vector.Kind == syntax.Vector {
			site := reading.Site{Kind: reading.Lane, Write: write, Operand: g.forMessage(step.X), Lanes: vector.Len}
			g.checks = append(g.checks, fmt.Sprintf("clbindgen_check_lane(%s, %d, %s, %d)", g.note, g.addSite(step, site), index, vector.Len))
		}
		return text + "[" + index + "]"
	case *syntax.Member:
		if step.Arrow {
			return "(*" + text + ")." + step.Name
		}
		return text + "." + step.Name
	case *syntax.Swizzle:
		return text + "." + g.spelling(step.To-1)
	}
	return "(*" + text + ")"
}

// finishPlace is [guard.finish] for an access that is a place between two texts, such as "" and " += 1".
func (g *guard) finishPlace(x syntax.Expr, before, place, after string) {
	var access string
	switch {
	case g.bytewise != nil && g.isAligned == "":
		access = g.bytewiseAccess(before, after)
	case g.bytewise != nil:
		access = g.byAlignment(before+place+after, g.bytewiseAccess(before, after))
	case g.isAligned != "":
		access = g.byAlignment(before+place+after, before+g.anywhere+after)
	default:
		access = before + g.withoutBranch(place, x.Type()) + after
	}
	g.finish(x, access, place)
}

func (r *rewriter) read(x syntax.Expr) {
	if x.Type().Kind == syntax.Array || x.Type().Kind == syntax.Void {
		r.visitOperands(x)
		return
	}
	if r.isChecked(x) {
		g := r.newGuard(x)
		place := g.place(x, false)
		g.finishPlace(x, "", place, "")
	} else {
		r.visitOperands(x)
	}
	r.passNote(x, syntax.RootVariable(x))
}

func (r *rewriter) assign(x *syntax.Assign) {
	if v := r.trackedVariable(x.X); v != nil && x.Op == 0 {
		span := r.spanOf(x.Y)
		r.replace(x, fmt.Sprintf("(%s = %s, %s = %s, %[1]s)", v.Name, r.changed(x.Y), companion(v, 0), span))
		return
	}
	if v := variableOf(x.X); v != nil && x.Op == 0 {
		r.visitNewValue(x.Y, v)
		return
	}
	if !r.isChecked(x.X) {
		r.visitOperands(x.X)
		r.visit(x.Y)
		return
	}
	// C leaves the order open. This is Clang's, which programs come to depend on.
	g := r.newGuard(x)
	var place, value string
	if x.T.IsRecord() {
		place, value = g.place(x.X, true), g.operand(x.Y)
	} else {
		value, place = g.operand(x.Y, x.X), g.place(x.X, true)
	}
	g.finishPlace(x, "", place, " "+r.spelling(x.X.Tokens().To)+" "+value)
}

func (r *rewriter) incDec(x *syntax.IncDec) {
	if !r.isChecked(x.X) {
		r.visitOperands(x.X)
		return
	}
	g := r.newGuard(x)
	place, operator := g.place(x.X, true), r.Set.Spelling(x.Op)
	if x.Postfix {
		g.finishPlace(x, "", place, operator)
	} else {
		g.finishPlace(x, operator, place, "")
	}
}
