package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// A condition that uses get_global_size or get_local_size needs the runtime's plan for
// the launch, so it is checked last, once the work size has been computed.

// needsPlan reports whether a condition uses the sizes of the launch.
func needsPlan(condition *bind.Expressions) bool {
	return condition.Calls(launchexpr.GlobalSize) || condition.Calls(launchexpr.LocalSize)
}

// checkAgainstPlan adds the checks of such conditions. size is the work size that the
// function computes, or nil. It returns an expression for the same size.
func (l *launcher) checkAgainstPlan(c *compiler, conditions []*bind.Expressions, size jen.Code) jen.Code {
	sizeArg := jen.Nil()
	if size != nil {
		name := c.freeName("size")
		c.statements = append(c.statements, jen.Id(name).Op(":=").Add(size))
		size, sizeArg = jen.Id(name), jen.Op("&").Id(name)
	}
	c.plan = c.freeName("plan")
	err := c.freeName("err")
	statements := append(c.statements,
		jen.List(jen.Id(c.plan), jen.Id(err)).Op(":=").Id(l.kernelVar).Dot("Plan").Call(jen.Id(c.target), sizeArg),
		jen.If(jen.Id(err).Op("!=").Nil()).Block(jen.Return(jen.Id(err))))

	// A launch of no work-items has no sizes, and cannot break the conditions.
	c.statements, c.scope.hasPlan = nil, true
	l.check(c, conditions)
	c.statements = append(statements, jen.If(jen.Id(c.plan).Dot("Dims").Op(">").Lit(0)).Block(c.statements...))
	return size
}

// LaunchSize implements [launchexpr.Scope].
func (s *kernelScope) LaunchSize(call launchexpr.Span) error {
	if !s.hasPlan {
		return call.Errorf("%s is known only once the size is; use it in //clbindgen:require", call.Text)
	}
	return nil
}

func (c *compiler) launchSize(e *launchexpr.LaunchSize) operand {
	field, limit := "Global", uint64(1<<63-1)
	if e.Func == launchexpr.LocalSize {
		field, limit = "Group", 1<<31
	}
	x := primary(jen.Id(c.plan).Dot(field).Index(jen.Lit(e.Dim)), launchexpr.Int)
	x.limit, x.nonNegative = limit, true
	return x
}
