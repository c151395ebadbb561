package emit

import (
	"fmt"
	"go/token"
	"maps"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// A need is what a check asks for, in two wordings.
type need struct {
	// requirement follows "requires" in the error about a condition.
	requirement string
	// violation says why a work size cannot be computed.
	violation string
}

// mustFit takes the name of a type with its article.
func mustFit(e launchexpr.Expr, typ string) need {
	return need{quote(e) + " to fit in " + typ, quote(e) + " does not fit in " + typ}
}

// mustFitInHost is for the 64 signed bits in which Go computes.
func mustFitInHost(e launchexpr.Expr) need { return mustFit(e, "a long") }

func mustNotBe(name, value string) need { return need{name + " != " + value, name + " is " + value} }

// quote returns the text of e for a message. It leaves out the middle of a long
// one, or the messages about a long chain of operations would grow quadratically.
func quote(e launchexpr.Expr) string {
	const keep = 40
	text := []rune(e.Info().Text)
	if len(text) <= 2*keep {
		return string(text)
	}
	return string(text[:keep]) + " … " + string(text[len(text)-keep:])
}

// failIf adds a statement that returns an error if fault is true.
func (c *compiler) failIf(fault operand, n need) {
	text := compactText(fault.code)
	if c.checked[text] {
		return
	}
	c.checked[text] = true
	c.checkedInOrder = append(c.checkedInOrder, text)
	result := jen.Id(c.scope.kernelVar)
	switch {
	case c.inWorkSize:
		result.Dot("NoSize").Call(jen.Id("q"), jen.Lit(n.violation))
	case c.plan != "":
		result.Dot("Unmet").Call(jen.Lit(n.requirement + ", but the launch is over ").Op("+").Id(c.plan).Dot("String").Call())
	default:
		result.Dot("Unmet").Call(jen.Lit(n.requirement))
	}
	c.statements = append(c.statements, jen.If(fault.code).Block(jen.Return(result)))
}

// checkRange adds a check that x, which is e compiled, is in a range. It returns x as
// later code should use it.
func (c *compiler) checkRange(e launchexpr.Expr, x operand, allowed integer.Range) operand {
	if allowed.Contains(x.values) {
		return x
	}
	x = c.repeatable(x)
	below, above := compare(x, token.LSS, integerLiteral(allowed.Low)), compare(x, token.GTR, integerLiteral(allowed.High))
	fault := infix(below, token.LOR, above, launchexpr.Bool)
	if x.values.Low >= allowed.Low {
		fault = above
	}
	between := fmt.Sprintf("from %d to %d", allowed.Low, allowed.High)
	c.failIf(fault, need{quote(e) + " to be " + between, quote(e) + " is not " + between})
	return c.narrow(e, x, allowed)
}

// narrow notes that a check has found x, which is e compiled, to be in a range.
func (c *compiler) narrow(e launchexpr.Expr, x operand, allowed integer.Range) operand {
	if both, ok := x.values.Intersect(allowed); ok {
		x.values, c.narrowed[e.Info().Text] = both, both
	}
	return x
}

// inBlock returns the statements that compile adds, for a block of their own. Later code
// cannot rely on their checks.
func (c *compiler) inBlock(compile func()) []jen.Code {
	outer, outerChecks, outerRanges := c.statements, len(c.checkedInOrder), maps.Clone(c.narrowed)
	c.statements = nil
	compile()
	block := c.statements
	for _, text := range c.checkedInOrder[outerChecks:] {
		delete(c.checked, text)
	}
	c.statements, c.checkedInOrder, c.narrowed = outer, c.checkedInOrder[:outerChecks], outerRanges
	return block
}

// assignOrReturn adds the statements that put a call's first result in a new variable,
// and that return its second, an error, unless that is nil.
func (c *compiler) assignOrReturn(name string, call jen.Code) {
	err := c.freeName("err")
	c.statements = append(c.statements,
		jen.List(jen.Id(name), jen.Id(err)).Op(":=").Add(call),
		jen.If(jen.Id(err).Op("!=").Nil()).Block(jen.Return(jen.Id(err))))
}
