package clc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// deepStatements gives, for each way of nesting, a statement of a depth.
var deepStatements = map[string]func(n int) string{
	"blocks":      func(n int) string { return clctest.Nested(n, "{", "", "}") },
	"else if":     func(n int) string { return clctest.Nested(n, "if (i) i++; else ", ";", "") },
	"do":          func(n int) string { return clctest.Nested(n, "do ", ";", " while (i);") },
	"cases":       func(n int) string { return "switch (i) {" + clctest.Repeat(n, "case @: ") + "; }" },
	"parentheses": func(n int) string { return clctest.Nested(n, "(", "i", ")") + ";" },
	"prefixes":    func(n int) string { return clctest.Nested(n, "~", "i;", "") },
	"casts":       func(n int) string { return clctest.Nested(n, "(int)", "i;", "") },
	"sizeof":      func(n int) string { return clctest.Nested(n, "sizeof ", "i;", "") },
	"sums":        func(n int) string { return clctest.Nested(n, "", "i", " + i") + ";" },
	"commas":      func(n int) string { return clctest.Nested(n, "", "i", ", i") + ";" },
	"swizzles":    func(n int) string { return clctest.Nested(n, "", "i4", ".wzyx") + ";" },
	"assignments": func(n int) string { return clctest.Nested(n, "i = ", "i;", "") },
	"choices":     func(n int) string { return clctest.Nested(n, "i ? i : ", "i;", "") },
	"calls":       func(n int) string { return clctest.Nested(n, "twice(", "l", ")") + ";" },
	"braces":      func(n int) string { return "int a = " + clctest.Nested(n, "{", "i", "}") + ";" },
	"values":      func(n int) string { return clctest.Nested(n/3, "({", "i;", "});") },
	"sums in sums": func(n int) string {
		return clctest.Nested(n/100, "(", "i", strings.Repeat(" + i", 99)+")") + ";"
	},
}

// reasons joins the reasons of the statements that could not be read.
func reasons(n syntax.Node) (text string) {
	syntax.Walk(n, func(n syntax.Node) bool {
		if bad, ok := n.(*syntax.BadStmt); ok {
			text += bad.Reason + "\n"
		}
		return true
	})
	return text
}

func TestBodyNestingLimits(t *testing.T) {
	for name, statement := range deepStatements {
		t.Run(name, func(t *testing.T) {
			_, body := parseBody(t, statement(1000))
			require.Empty(t, reasons(body))

			_, body = parseBody(t, statement(20000)+" return 1;")
			require.Contains(t, reasons(body), "deeper than the limit of 1024")
			require.Len(t, body.List, 2)
			require.IsType(t, &syntax.Return{}, body.List[1])
		})
	}
}

func TestBodyTokenLimit(t *testing.T) {
	p := clctest.MustParse(t, "void f(int i) { if (i) {"+strings.Repeat("i = -i + 1; ", clc.MaxBodyTokens/6)+"} }")
	list := treeOf(t, p, "f").Body.List[0].(*syntax.If).Then.(*syntax.Block).List
	require.IsType(t, &syntax.ExprStmt{}, list[len(list)-3])
	require.Contains(t, reasons(list[len(list)-1]), "longer than the limit")
}

func TestLongChainOfCalls(t *testing.T) {
	const length = 20000
	p := clctest.MustParse(t, "int f0(void) { return 0; }"+clctest.Repeat(length, "int f@(void) { return f~(); }")+"int f(void) { return f20000(); }")
	calls := 0
	for f := treeOf(t, p, "f"); f.Name != "f0"; calls++ {
		f = f.Body.List[0].(*syntax.Return).Value.(*syntax.Call).Func
	}
	require.Equal(t, length+1, calls)
}

func TestBodiesGrowLinearly(t *testing.T) {
	allocations := func(kernels int) float64 {
		source := clctest.Repeat(kernels, benchUnit)
		return testing.AllocsPerRun(1, func() {
			p := clctest.MustParse(t, source)
			for _, k := range p.Kernels {
				p.Parser.Body(p.Function(k))
			}
		})
	}
	require.Less(t, allocations(1000), 10.5*allocations(100))
}
