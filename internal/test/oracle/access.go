package oracle

import (
	"fmt"
	"strings"
)

// elemType is a type that a pointer points to.
type elemType struct {
	name        string
	size, align int
	// parts lists the ways to name a number in an element. A scalar has none.
	parts []string
}

var (
	byteElem = elemType{"uchar", 1, 1, nil}
	intElem  = elemType{"int", 4, 4, nil}

	elemTypes = []elemType{
		byteElem, intElem, intElem, {"short", 2, 2, nil}, {"float", 4, 4, nil}, {"float", 4, 4, nil}, {"long", 8, 8, nil},
		{"float4", 16, 16, []string{".x", ".w"}}, {"int3", 16, 16, []string{".x", ".z"}},
		{"item", 16, 4, []string{".x", ".y", ".z[1]", ".w[0]", ".w[1]"}},
	}
)

// pointer is an expression that points into a buffer or local memory.
type pointer struct {
	text, space string
	elem        elemType
	isParam     bool // it is a parameter of the kernel, and so is aligned for any type
	canMove     bool // it is a variable that statements may change
}

func (p pointer) typeName() string { return p.space + " " + p.elem.name + " *" }

// cast returns p as a pointer to elem.
func (p pointer) cast(elem elemType) pointer {
	q := pointer{space: p.space, elem: elem}
	q.text = "((" + q.typeName() + ")" + p.text + ")"
	return q
}

// somePointer returns a pointer in scope, or one made from it.
func (g *generator) somePointer() pointer {
	p := pick(g, g.pointers...)
	if newest := g.pointers[len(g.pointers)-1]; newest.canMove && g.chance(50) {
		p = newest
	}
	if g.misaligns && g.chance(30) {
		bytes := p.cast(byteElem)
		bytes.text = fmt.Sprintf("(%s + %s)", bytes.text, arithmetic(g.index(), "*", constant(pick(g, 1, 2, 4, 8))))
		return bytes.cast(pick(g, elemTypes...))
	}
	switch n := g.IntN(20); {
	case n < 2:
		if elem := pick(g, elemTypes...); p.isParam || elem.align <= p.elem.align {
			return p.cast(elem)
		}
	case n < 4:
		bytes := p.cast(byteElem)
		bytes.text = fmt.Sprintf("(%s + %s)", bytes.text, arithmetic(g.expr(1), "*", constant(p.elem.align)))
		return bytes.cast(p.elem)
	case n < 5:
		if q := pick(g, g.pointers...); q.space == p.space && (q.isParam || p.elem.align <= q.elem.align) {
			return pointer{text: fmt.Sprintf("(%s ? %s : %s)", g.condition(0), p.text, q.cast(p.elem).text), space: p.space, elem: p.elem}
		}
	}
	return p
}

// moved returns p, or p with an offset.
func (g *generator) moved(p pointer) pointer {
	if g.chance(50) {
		return p
	}
	text := fmt.Sprintf(pick(g, "(%s + %s)", "(%s + %s)", "(&%s[%s])", "(%s + 8 - %s)"), p.text, g.index())
	return pointer{text: text, space: p.space, elem: p.elem}
}

// pointerVariable declares a pointer, or changes one.
func (g *generator) pointerVariable() {
	if p := g.pointers[len(g.pointers)-1]; p.canMove && g.chance(70) {
		if q := pick(g, g.pointers...); g.chance(50) && q.space == p.space && (q.isParam || p.elem.align <= q.elem.align) {
			g.line("if %s %s = %s;", g.condition(0), p.text, g.moved(q.cast(p.elem)).text)
		} else {
			g.line("%s %s %s;", p.text, pick(g, "+=", "+=", "-="), g.expr(1))
		}
		return
	}
	p, name := g.moved(g.somePointer()), g.name("p")
	form := g.IntN(10)
	if p.space == "private" { // The checks do not follow these through memory.
		form = 9
	}
	switch form {
	case 0:
		g.line("struct { int tag; %sat; } %s = {1, %s};", p.typeName(), name, p.text)
		name += ".at"
	case 1:
		g.line("%s%s[2] = {0, %s};", p.typeName(), name, p.text)
		name += "[1]"
	case 2:
		g.line("%s%s = (%[1]s)((ulong)%[3]s + %[4]d);", p.typeName(), name, p.text, p.elem.size)
	default:
		g.line("%s%s = %s;", p.typeName(), name, p.text)
	}
	g.pointers = append(g.pointers, pointer{text: name, space: p.space, elem: p.elem, canMove: true})
}

// number returns an lvalue for a number that p leads to.
func (g *generator) number(p pointer) string {
	element := fmt.Sprintf(pick(g, "%s[%s]", "%s[%s]", "%s[%s]", "(*(%s + %s))"), p.text, g.index())
	if !p.isParam && g.chance(30) {
		element = "(*" + p.text + ")"
	}
	if p.elem.parts == nil {
		return element
	}
	return element + pick(g, p.elem.parts...)
}

// access writes a statement that reads or writes memory.
func (g *generator) access() {
	p := g.somePointer()
	switch n := g.IntN(20); {
	case n < 3 && p.elem.parts == nil:
		g.vectorAccess(p)
	case n < 5 && (p.isParam || p.elem.align >= 2):
		g.halfAccess(p)
	case n < 7 && p.space != "private" && (p.isParam || p.elem.align >= 4):
		call := pick(g, "atomic_inc(%s)", "atomic_add(%s, 2)", "atomic_xchg(%s, 1)", "atomic_max(%s, 1)", "atomic_cmpxchg(%s, 0, 1)")
		g.line(call+";", fmt.Sprintf("&%s[%s]", p.cast(intElem).text, g.index()))
	case n == 7:
		g.line("%s[%s] = %[1]s[%[3]s];", p.text, g.index(), g.index())
	case n == 8 && len(g.variables) > 0 && p.elem.parts == nil:
		if v := pick(g, g.variables...); !strings.HasSuffix(v.text, ".y") { // a lane has no ++
			g.line("%s[%s] = 1;", pick(g, g.pointers...).cast(byteElem).text, fmt.Sprintf(pick(g, "%s++", "++%s", "%s--"), v))
		}
	case n == 9:
		g.line("%s = %s ? %s : 0;", g.number(p), g.condition(1), g.number(g.somePointer()))
	case n == 10:
		g.line(pick(g, "(void)(%s && (%s = 1));", "(void)(%s || (%s = 1));", "(void)(%s ? sizeof(%s = 1) : 0);"), g.condition(0), g.number(p))
	case n < 14:
		g.line("%s %s %s;", g.number(p), pick(g, "=", "=", "+="), g.number(g.somePointer()))
	default:
		g.line("%s %s 1;", g.number(p), pick(g, "=", "=", "=", "+="))
	}
}

func (g *generator) vectorAccess(p pointer) {
	width := pick(g, 2, 3, 3, 4, 8)
	if g.chance(60) {
		g.line("vstore%d((%s%[1]d)(1), %[3]s, %[4]s);", width, p.elem.name, g.index(), g.moved(p).text)
		return
	}
	g.line("%s = vload%d(%s, %s).s%d;", g.number(g.somePointer()), width, g.index(), g.moved(p).text, g.IntN(width))
}

func (g *generator) halfAccess(p pointer) {
	halves := g.moved(p.cast(elemType{name: "half", size: 2, align: 2}))
	if strings.HasPrefix(halves.text, "(&") { // a half cannot be named without cl_khr_fp16
		halves = p.cast(halves.elem)
	}
	width, aligned := pick(g, "", "2", "3", "4"), ""
	if width != "" && p.isParam && g.chance(40) {
		aligned, halves = "a", p.cast(halves.elem)
	}
	if g.chance(60) {
		g.line("vstore%s_half%s%s((float%[2]s)(1), %[4]s, %[5]s);", aligned, width, pick(g, "", "_rtz"), g.index(), halves.text)
		return
	}
	g.line("%s = length(vload%s_half%s(%s, %s));", g.number(g.somePointer()), aligned, width, g.index(), halves.text)
}

// asyncCopy copies between a and tmp. Every work-item must reach it.
func (g *generator) asyncCopy() {
	to, from := g.pointers[A], g.pointers[Tmp]
	if to.elem.name == "item" {
		return
	}
	if g.chance(50) {
		to, from = from, to
	}
	outer := g.scope
	g.uniform = true
	call := "async_work_group_copy(%s + %s, %s + %s, %s, 0)"
	if g.chance(40) {
		call = "async_work_group_strided_copy(%s + %s, %s + %s, %s, " + fmt.Sprint(1+g.IntN(3)) + ", 0)"
	}
	g.line("event_t copied = "+call+"; wait_group_events(1, &copied);", to.text, g.expr(1), from.text, g.expr(1), g.limited(g.leaf(), 0, maxTrips))
	g.line("barrier(CLK_LOCAL_MEM_FENCE);")
	g.scope = outer
}
