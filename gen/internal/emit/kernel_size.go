package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/guard"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// workSize returns the [3]int that the directive or the guard gives. If computing it can
// fail, that happens in a function literal, because the launch goes on without the result
// when the caller has given a size.
func (l *launcher) workSize(c *compiler) jen.Code {
	sizeType := func() *jen.Statement { return jen.Index(jen.Lit(3)).Int() }
	var size jen.Code
	c.inWorkSize = true
	statements := c.inBlock(func() {
		var sizes []jen.Code
		for _, e := range l.sizeExprs(c) {
			// A ulong that is too large becomes a negative size, which the runtime refuses.
			sizes = append(sizes, c.compileWide(e).code)
		}
		size = sizeType().Values(sizes...)
	})
	c.inWorkSize = false
	if len(statements) == 0 {
		return size
	}
	compute := jen.Func().Params().Params(sizeType(), jen.Error()).Block(append(statements, jen.Return(size, jen.Nil()))...)
	c.size = c.freeName("size")
	c.assignOrReturn(c.size, compute.Call())
	return jen.Id(c.size)
}

// sizeExprs returns the size in each dimension, and adds the checks that a proof requires.
func (l *launcher) sizeExprs(c *compiler) []launchexpr.Expr {
	if l.Global == nil {
		for _, r := range l.Guard.Requires {
			c.checkRequirement(r)
		}
		return l.Guard.Size
	}
	var sizes []launchexpr.Expr
	for i := range l.Global.Len() {
		e, err := l.Global.Size(i, c.scope.directives)
		if l.usable(l.Global, err) {
			sizes = append(sizes, e)
		}
	}
	return sizes
}

// integerTypes names the type that has each range of values, in Go and in a message.
var integerTypes = map[integer.Range]struct{ inGo, inWords string }{
	integer.OfType(8, true):   {"int8", "a char"},
	integer.OfType(8, false):  {"uint8", "a uchar"},
	integer.OfType(16, true):  {"int16", "a short"},
	integer.OfType(16, false): {"uint16", "a ushort"},
	integer.OfType(32, true):  {"int32", "an int"},
	integer.OfType(32, false): {"uint32", "a uint"},
	integer.OfType(64, false): {"uint64", "a ulong"},
}

// checkRequirement adds the check of one of a proof's conditions.
func (c *compiler) checkRequirement(r guard.Requirement) {
	x := c.compile(r.X)
	if t, ok := integerTypes[r.Range]; ok {
		c.failIf(negate(call(rt("Fits").Types(jen.Id(t.inGo)), launchexpr.Bool, x)), mustFit(r.X, t.inWords))
		c.narrow(r.X, x, r.Range)
		return
	}
	c.checkRange(r.X, x, r.Range)
}
