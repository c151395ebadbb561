package emit

import (
	"go/token"
	"maps"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// The value of a tuned macro depends on the device and the program. So a function whose
// directives name one asks the runtime for the values, and for a target to launch on.

// namesTunedMacros reports whether the work size or a condition does.
func (l *launcher) namesTunedMacros() bool {
	return slices.ContainsFunc(l.program.Spec.Tunables, func(t spec.Tunable) bool {
		names := func(e *bind.Expressions) bool { return e != nil && e.Mentions(t.Name) }
		return names(l.Global) || slices.ContainsFunc(l.Requires, names)
	})
}

// askForMacros adds the statements that start such a function, once c has compiled the rest.
func (l *launcher) askForMacros(c *compiler) {
	rest := c.statements
	c.statements = nil
	c.assignOrReturn(c.target, jen.Id(l.kernelVar).Dot("Tuned").Call(jen.Id("q")))
	for _, i := range slices.Sorted(maps.Keys(c.macros)) {
		c.statements = append(c.statements, jen.Id(c.macros[i]).Op(":=").Add(c.readMacro(i)))
	}
	c.statements = append(c.statements, rest...)
}

func (c *compiler) readMacro(index int) *jen.Statement {
	return jen.Id(c.target).Dot("Macro").Call(jen.Lit(index))
}

// macro returns a variable with the macro's own name, unless that could hide another.
func (c *compiler) macro(e *launchexpr.Macro) operand {
	code := c.readMacro(e.Index)
	if name := c.scope.program.Spec.Tunables[e.Index].Name; token.IsExported(name) && !c.taken(name) {
		c.macros[e.Index], code = name, jen.Id(name)
	}
	return primary(code, launchexpr.Int).withValues(integer.OfType(32, true))
}

func tunableSpec(t spec.Tunable) *jen.Statement {
	return jen.Values(keyed("Name", jen.Lit(t.Name)), keyed("Values", jen.Index().Int64().Values(codeForEach(t.Values, int64Literal)...)))
}

func int64Literal(n int64) *jen.Statement { return jen.Lit(int(n)) }

func formulaSpec(f spec.Formula) *jen.Statement {
	return jen.Values(keyed("Text", jen.Lit(f.Text)), keyed("Postfix", jen.Lit(f.Postfix)))
}

func choiceSpec(c spec.Choice) *jen.Statement {
	fields := []jen.Code{keyed("Platform", jen.Lit(c.Platform)), keyed("Device", jen.Lit(c.Device))}
	if len(c.Macros) > 0 {
		fields = append(fields, keyed("Macros", jen.Map(jen.String()).Int64().Values(mapEntries(c.Macros, int64Literal)...)))
	}
	if len(c.Groups) > 0 {
		group := func(g [3]int) *jen.Statement { return jen.Values(jen.Lit(g[0]), jen.Lit(g[1]), jen.Lit(g[2])) }
		fields = append(fields, keyed("Groups", jen.Map(jen.String()).Index(jen.Lit(3)).Int().Values(mapEntries(c.Groups, group)...)))
	}
	return jen.Add(multilineValues(fields...))
}

func mapEntries[V any](m map[string]V, code func(V) *jen.Statement) []jen.Code {
	return codeForEach(slices.Sorted(maps.Keys(m)), func(key string) *jen.Statement { return jen.Lit(key).Op(":").Add(code(m[key])) })
}
