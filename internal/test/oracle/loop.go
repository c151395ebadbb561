package oracle

import "fmt"

// maxTrips is about the most times that one loop runs.
const maxTrips = maxGlobal + maxOffset

// loop writes a loop. What makes it end is all on its first and last lines.
func (g *generator) loop() {
	if g.chance(25) {
		g.variable() // often becomes a second induction variable
	}
	if g.chance(15) {
		g.pointerVariable()
	}
	if g.chance(10) {
		g.pointerWalk()
		return
	}
	t := pick(g, intTypes...)
	i := value{g.name("i"), t, interval{0, 4 * maxTrips}}
	if t.signed {
		i.low = -maxTrips
	}
	form := g.loopForm(i)
	if form.wraps {
		i.interval = t.whole()
	}
	usedAfter := form.first != "" || g.chance(25)
	init := fmt.Sprintf("%s %s = %s", t.name, i, form.start)
	if usedAfter {
		g.line("%s;", init)
		init = ""
	}

	outer := g.scope
	g.loops++
	if form.first == "" {
		g.open("for (%s; %s; %s) {", init, form.test, form.step)
		form.last = "}"
	} else {
		g.open("%s", form.first)
	}
	if !form.isGoto {
		g.canBreak, g.canContinue = true, !form.stepsAtEnd
	}
	g.values, g.compared = append(g.values, i), append(g.compared, i, i)
	if form.maySkip && g.chance(15) {
		g.line("if %s %s += 2;", g.condition(0), i)
	}
	g.block()
	if len(g.variables) > 0 && g.chance(50) {
		g.assignment()
	}
	if g.pointers[len(g.pointers)-1].canMove && g.chance(50) {
		g.pointerVariable()
	}
	g.close("%s", form.last)
	g.scope = outer
	if usedAfter {
		g.values, g.compared = append(g.values, i), append(g.compared, i)
	}
}

// loopForm is the text that makes a counter go. A for loop has test and step; any
// other has its first and last lines.
type loopForm struct {
	start       value
	test, step  string
	first, last string

	wraps      bool // the counter may leave its small range
	maySkip    bool // the body may add to the counter
	stepsAtEnd bool // a continue would skip the step
	isGoto     bool
}

func (g *generator) loopForm(i value) loopForm {
	lowest := 0
	if i.typ.signed && g.chance(50) {
		lowest = -3
	}
	// A negative number that met an unsigned one would start a very long loop.
	small := func(v value) value {
		if v = g.limited(v, lowest, maxTrips); lowest < 0 {
			return v.cast(integer)
		}
		return v
	}
	start, limit := constant(g.IntN(2)), small(pick(g, g.scalar(), g.scalar(), g.expr(1)))
	if g.chance(30) {
		start = small(g.expr(1))
	}
	step := pick(g, constant(1), constant(1), constant(1), constant(2), constant(3), g.limited(g.leaf(), 1, maxTrips).cast(integer))
	up := fmt.Sprintf("%s %s %s", i, pick(g, "<", "<", "<", "<="), limit)
	text := func(format string) string { return expand(format, []value{i, limit, step}) }

	switch n := g.IntN(24); {
	case n < 2:
		ids := pick(g, [2]string{"get_global_id(0)", "get_global_size(0)"}, [2]string{"get_local_id(0)", "get_local_size(0)"})
		return loopForm{start: value{text: ids[0]}, test: up, step: i.text + " += " + ids[1]}
	case n < 4 && i.typ.signed:
		return loopForm{start: limit, test: i.text + pick(g, " >= 0", " > 0", " > 2"), step: text("%[1]s -= %[3]s")}
	case n < 4:
		return loopForm{start: limit, test: text("%[1]s <= 30"), step: text("%[1]s--"), wraps: true}
	case n == 4:
		return loopForm{start: limit, test: text("%[1]s-- > 0"), wraps: !i.typ.signed}
	case n < 7:
		return loopForm{start: limit, test: text("%[1]s > 0"), step: i.text + pick(g, " >>= 1", " /= 2")}
	case n < 9:
		return loopForm{start: constant(1), test: up, step: i.text + pick(g, " <<= 1", " *= 2", " *= 3")}
	case n == 9 && lowest == 0 && i.typ == ucharType:
		return loopForm{start: constant(250), test: text("%[1]s != %[2]s && %[1]s != 30"), step: text("++%[1]s"), wraps: true}
	case n == 9:
		return loopForm{start: constant(0), test: text("%[1]s != %[2]s && %[1]s < 30"), step: text("++%[1]s")}
	case n == 10:
		return loopForm{start: start, test: up + " && " + g.condition(0).text, step: text("%[1]s++")}
	case n == 11:
		return loopForm{start: start, test: text("%[1]s + 3 < %[2]s"), step: text("%[1]s += 4")}
	case n == 12:
		return loopForm{start: start, first: "while (" + up + ") {", last: text("%[1]s += %[3]s; }"), stepsAtEnd: true}
	case n == 13:
		return loopForm{start: start, first: text("while (%[1]s++ < %[2]s) {"), last: "}"}
	case n == 14:
		return loopForm{start: start, first: "do {", last: text("} while (++%[1]s < %[2]s);")}
	case n == 15:
		return loopForm{start: start, first: "while (1) {", last: text("if (++%[1]s >= %[2]s) break; }"), stepsAtEnd: true}
	case n == 16:
		return loopForm{start: start, first: text("again_%[1]s: {"), last: text("} if (++%[1]s < %[2]s) goto again_%[1]s;"), isGoto: true}
	}
	return loopForm{start: start, test: up, step: text("%[1]s += %[3]s"), maySkip: true}
}

// pointerWalk writes a loop that moves a pointer.
func (g *generator) pointerWalk() {
	base := pick(g, g.pointers...)
	walker := pointer{text: g.name("p"), space: base.space, elem: base.elem}
	start, limit := g.limited(g.leaf(), 0, maxTrips), g.limited(g.expr(1), 0, maxTrips)
	outer := g.scope
	if g.chance(50) {
		g.open("for (%s%s = %s + %s, *end = %[3]s + %[5]s; %[2]s < end; %[2]s += %[6]d) {", base.typeName(), walker.text, base.text, start, limit, 1+g.IntN(2))
	} else {
		g.line("%s%s = %s + %s;", base.typeName(), walker.text, base.text, start)
		g.open("for (int %s = 0; %[1]s < %[2]s; %[1]s++, %[3]s%[4]s) {", g.name("i"), limit, walker.text, pick(g, "++", " += 2", "--"))
		outer.pointers = append(outer.pointers, walker)
	}
	g.loops++
	g.canBreak, g.canContinue, g.pointers = true, true, []pointer{walker}
	g.block()
	g.close("}")
	g.scope = outer
}
