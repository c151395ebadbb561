package oracle

import (
	"fmt"
	"strings"
)

// statement writes one random statement, or a few that belong together.
func (g *generator) statement() {
	if g.budget > 0 && g.chance(65) {
		g.budget--
		g.compound()
		return
	}
	switch g.IntN(11) {
	case 0, 1:
		g.declaration()
	case 2, 3:
		g.assignment()
	case 4, 5:
		g.jump()
	case 6, 7:
		g.pointerVariable()
	default:
		g.access()
	}
}

func (g *generator) compound() {
	switch n := g.IntN(20); {
	case (n < 8 || n == 19) && g.loops < 2:
		g.loop()
	case n == 8:
		g.switchStatement()
	case n == 9:
		g.forwardGoto()
	case n == 10 || n == 11:
		g.helperCall()
	case n == 12:
		g.flow()
	case n < 17 && g.usesVendor:
		g.open("{\n%s", pick(g, vendorTests...))
		g.block()
		g.body.WriteString("#else\n")
		g.block()
		g.body.WriteString("#endif\n")
		g.close("}")
	default:
		g.ifStatement()
	}
}

// block writes statements in a scope of their own. The caller writes the braces.
func (g *generator) block() {
	outer := g.scope
	for range g.IntN(3) {
		g.statement()
	}
	if g.chance(75) {
		g.access()
	} else {
		g.assignment()
	}
	if g.chance(15) {
		g.jump()
	}
	g.scope = outer
}

func (g *generator) ifStatement() {
	g.open("if %s {", g.condition(g.IntN(3)))
	g.block()
	if g.chance(35) {
		g.close("} else {")
		g.indent++
		g.block()
	}
	g.close("}")
}

func (g *generator) switchStatement() {
	couldBreak := g.canBreak
	g.canBreak = true
	g.open("switch (%s) {", g.expr(1))
	labels := []string{"case 0", "case 1", "case 2: case 5", "case 3", "default"}
	for _, i := range g.Perm(len(labels))[:1+g.IntN(3)] {
		g.open("%s: {", labels[i])
		g.block()
		g.close("%s", pick(g, "} break;", "} break;", "}"))
	}
	g.close("}")
	g.canBreak = couldBreak
}

func (g *generator) forwardGoto() {
	label := g.name("done")
	g.labels = append(g.labels, label)
	g.open("{")
	g.line("if %s goto %s;", g.condition(1), label)
	g.block()
	g.close("} %s:;", label)
	g.labels = g.labels[:len(g.labels)-1]
}

// jump writes a return, break, continue or goto under a condition.
func (g *generator) jump() {
	jumps := []string{"return"}
	if g.inHelper {
		jumps[0] += " " + g.assignable(g.expr(1)).text
	}
	if g.canBreak {
		jumps = append(jumps, "break", "break")
	}
	if g.canContinue {
		jumps = append(jumps, "continue")
	}
	for _, label := range g.labels {
		jumps = append(jumps, "goto "+label)
	}
	g.line("if %s %s;", g.condition(g.IntN(2)), pick(g, jumps...))
}

// declare declares a variable that keeps its first value.
func (g *generator) declare(t intType, init value) {
	v := init.converted(t)
	v.text = g.name("x")
	g.line("%s %s = %s;", t.name, v, init)
	g.values = append(g.values, v)
}

// variableRange holds whatever the kernel's loops can add to an assignable value.
var variableRange = interval{-1 << 24, 1 << 24}

// assignable returns v, limited so that a variable may start from it.
func (g *generator) assignable(v value) value { return g.limited(v, -1000, 5000) }

// variable declares a variable that later statements may change.
func (g *generator) variable() value {
	t := pick(g, intTypes...)
	name, init := g.name("y"), g.assignable(g.expr(1))
	v := newValue(t, variableRange, name)
	switch g.IntN(12) {
	case 0:
		g.line("%s %s[2] = {1, %s};", t.name, name, init)
		v.text += "[1]"
	case 1:
		g.line("struct { char c; %s field; } %s = {1, %s};", t.name, name, init)
		v.text += ".field"
	case 2:
		g.line("%s2 %s = (%[1]s2)(1, %[3]s);", t.name, name, init.cast(t))
		v.text += ".y"
	case 3:
		g.line("union { %s one, other; } %s = {%s};", t.name, name, init)
		g.variables = append(g.variables, value{name + ".other", t, v.interval})
		v.text += ".one"
	case 4: // one variable under two names
		g.line("%s %s = %s, *%[2]sp = &%[2]s;", t.name, name, init)
		g.variables = append(g.variables, value{"(*" + name + "p)", t, v.interval})
	default:
		g.line("%s %s = %s;", t.name, name, init)
	}
	g.values, g.variables = append(g.values, v), append(g.variables, v)
	return v
}

func (g *generator) declaration() {
	switch g.IntN(8) {
	case 0:
		x, y, name := g.assignable(g.expr(1)), g.assignable(g.expr(1)), g.name("xy")
		g.line("int2 %s = (int2)(%s, %s) %s;", name, x.cast(integer), y.cast(integer), pick(g, "* 2", "+ (int2)(1, 2)", "> 3", ">> 1"))
		g.values = append(g.values, value{name + pick(g, ".x", ".y"), integer, interval{-2000, 10000}})
	case 1, 2, 3:
		g.variable()
	default:
		g.declare(pick(g, intTypes...), g.expr(2))
	}
}

// someVariable returns a variable that may be assigned, and declares one if need be.
func (g *generator) someVariable() value {
	if len(g.variables) == 0 {
		return g.variable()
	}
	return pick(g, g.variables...)
}

func (g *generator) assignment() {
	v := g.someVariable()
	switch g.IntN(10) {
	case 0, 1:
		g.line("%s = %s;", v, g.assignable(g.expr(2)))
	case 2:
		g.line("if %s %s = %s;", g.condition(0), v, g.assignable(g.expr(1)))
	case 3:
		g.line("%s %s;", v, pick(g, "/= 2", ">>= 1", "&= 7", "%= 5", "^= 1", "|= 2", "-= 1"))
	case 4:
		g.line("(void)(%s %s (%s += 1));", g.condition(0), pick(g, "&&", "||"), v)
	case 5:
		g.line("if ((%s -= 1) > %s) %[1]s = %[3]s;", v, g.scalar(), g.assignable(g.expr(1)))
	case 6:
		g.line("%s = ({ int old = %s; if %s old = 2; old; });", v, g.assignable(g.expr(1)), g.condition(0))
	default:
		g.line("%s += %s;", v, g.limited(g.leaf(), -3, maxGlobal+maxOffset).cast(integer))
	}
}

// helperCall writes a function, and one or two calls of it.
func (g *generator) helperCall() {
	name, target := g.name("helper"), pick(g, g.pointers...)
	t, first, second := pick(g, intTypes...), g.expr(1), g.expr(1)
	scalar := g.scalar()

	outer, body := g.scope, g.body
	param := newValue(t, first.union(second.interval), "x")
	out := value{"(*out)", integer, variableRange}
	g.body, g.scope = &strings.Builder{}, scope{
		scalars: []value{{"n", scalar.typ, scalar.interval}}, values: []value{out, param}, variables: []value{out},
		pointers: []pointer{{text: "p", space: target.space, elem: target.elem}}, loops: g.loops, inHelper: true,
	}
	g.open("%sint %s(%sp, %s x, %s n, int *out) {", pick(g, "", "static ", "static inline "), name, target.typeName(), t.name, scalar.typ.name)
	if g.usesArrays && g.chance(25) {
		g.declareArray("private")
	}
	g.block()
	g.close("return %s; }", g.assignable(g.expr(1)))
	g.helpers.WriteString(g.body.String())
	g.scope, g.body = outer, body

	result := value{g.name("out"), integer, variableRange}
	g.line("int %s = %d;", result, g.IntN(3))
	for _, arg := range []value{first, second}[:1+g.IntN(2)] {
		call := fmt.Sprintf("%s(%s, %s, %s, &%s)", name, g.moved(target).text, arg, scalar, result)
		g.declare(integer, value{call, integer, interval{-1000, 5000}})
	}
	g.values = append(g.values, result)
}
