package emit

import (
	"math"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// A condition that uses get_global_size or get_local_size needs the runtime's plan for
// the launch, so it is checked last, once the work size has been computed.

// checkAgainstPlan adds the checks of such conditions. size is the work size that the
// function computes, or nil. It returns an expression for the same size.
func (l *launcher) checkAgainstPlan(c *compiler, conditions []*bind.Expressions, size jen.Code) jen.Code {
	sizeArg := jen.Nil()
	if size != nil {
		if c.size == "" {
			c.size = c.freeName("size")
			c.statements = append(c.statements, jen.Id(c.size).Op(":=").Add(size))
		}
		size, sizeArg = jen.Id(c.size), jen.Op("&").Id(c.size)
	}
	c.plan, c.scope.directives.HasPlan = c.freeName("plan"), true
	c.assignOrReturn(c.plan, jen.Id(l.kernelVar).Dot("Plan").Call(jen.Id(c.target), sizeArg))

	// A launch of no work-items has no sizes, and cannot break the conditions.
	checks := c.inBlock(func() { l.check(c, conditions) })
	c.statements = append(c.statements, jen.If(jen.Id(c.plan).Dot("Dims").Op(">").Lit(0)).Block(checks...))
	return size
}

func (c *compiler) launchSize(e *launchexpr.LaunchSize) operand {
	field, largest := "Global", int64(math.MaxInt64)
	if e.Func == launchexpr.LocalSize {
		field, largest = "Group", math.MaxInt32
	}
	return primary(jen.Id(c.plan).Dot(field).Index(jen.Lit(e.Dim)), launchexpr.Int).withValues(integer.Range{High: largest})
}
