package emit

import (
	"go/token"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// inferredSize returns the size in each dimension that -infer proved, and adds the
// checks that must come before it.
func (l *launcher) inferredSize(c *compiler) []jen.Code {
	var sizes []jen.Code
	for i := range l.Inferred.Requires.Len() {
		if e, err := l.Inferred.Requires.Condition(i, c.scope); l.inferredIsUsable(err) {
			c.failIf(negate(c.compile(e)), e.Info().Text+", to compute the bound in its guard")
		}
	}
	for i := range l.Inferred.Size.Len() {
		if e, err := l.Inferred.Size.Integer(i, c.scope); l.inferredIsUsable(err) {
			sizes = append(sizes, c.compile(e).code)
		}
	}
	return sizes
}

// inferredIsUsable reports whether err is nil, and records it as a fault if not.
func (l *launcher) inferredIsUsable(err error) bool {
	if err != nil {
		l.generator.faults.At(l.Inferred.Pos, "kernel %s: cannot compute the inferred work size in Go: %v", l.Name, err)
	}
	return err == nil
}

// minMaxByStatements computes min or max without Go's function of that name, for a
// package that declares its own.
func (c *compiler) minMaxByStatements(e *launchexpr.MinMax, args []operand) operand {
	better := token.LSS
	if e.Func == "max" {
		better = token.GTR
	}
	result := c.store(args[0])
	for _, x := range args[1:] {
		x = c.repeatable(x)
		replace := jen.Add(result.code).Op("=").Add(x.code)
		c.statements = append(c.statements, jen.If(compare(x, better, result).code).Block(replace))
	}
	result.nonNegative = false
	return result
}
