package instrument

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// Many kernels read and write at addresses that are not aligned, and work on the devices that they
// were written for. So in a build with checks such an access is no fault: it takes a slower way that
// needs no alignment. Only atomics, async copies and second results have no such way.

// isAligned returns a test of whether an address is a multiple of so many bytes.
func isAligned(address string, bytes int) string {
	return fmt.Sprintf("((%s & %d) == 0)", address, bytes-1)
}

// byAlignment returns an expression that makes an access in the usual way if its pointer is aligned.
func (g *guard) byAlignment(usual, otherwise string) string {
	return fmt.Sprintf("(__builtin_expect(%s, 1) ? (%s) : (%s))", g.isAligned, usual, otherwise)
}

// unaligned spells a place so that the compiler assumes no alignment. whole is the part that has an
// address, such as p[i] in p[i].xy. steps selects lanes of it, if it is a vector, and lanes is their text.
func (g *guard) unaligned(whole string, space syntax.Space, steps []syntax.Expr, lanes string) string {
	if !isOneLane(steps) {
		return "(*" + g.holdUnaligned("__typeof__("+whole+")", "", whole) + ")" + lanes
	}
	// One lane is reached alone. Misaligned vectors may overlap, and others may be writing the rest.
	if swizzle, ok := steps[0].(*syntax.Swizzle); ok {
		lanes = fmt.Sprintf("[%d]", swizzle.Lanes[0])
	}
	return g.holdUnaligned(steps[0].Type().String(), qualifierOf(space), whole) + lanes
}

// isOneLane reports whether the steps into a vector are just one, which selects one lane.
func isOneLane(steps []syntax.Expr) bool {
	return len(steps) == 1 && steps[0].Type().Kind != syntax.Vector
}

// holdUnaligned holds the address of a place as a pointer to a type, less its alignment. It is
// volatile, or a compiler would merge the two ways into the slower one.
func (g *guard) holdUnaligned(typeName, qualifier, place string) (pointer string) {
	lowered, pointer := g.newName(), g.newName()
	fmt.Fprintf(&g.setUp, "typedef %s __attribute__((aligned(1))) %s; volatile %s %[2]s *%[4]s = (%[3]s %[2]s *)&%[5]s; ",
		typeName, lowered, qualifier, pointer, place)
	return pointer
}

// qualifierOf spells where a pointer points. One to private memory may be generic, and has none.
func qualifierOf(space syntax.Space) string {
	if space == syntax.Private {
		return ""
	}
	return "__" + spaceNames[space]
}

// throughCopy returns a vload or vstore of so many bytes that works at any address. The function gets
// an aligned copy in private memory. Its arguments have been visited, and last is that of the pointer.
func (c *builtinCall) throughCopy(last, size int) string {
	t := c.Args[last].Type()
	stride, staged, i := c.callee.Stride*t.Elem.Size, c.newName(), c.newName()
	inMemory := fmt.Sprintf("((volatile %s uchar *)(%s + %s * %d))[%s]", qualifierOf(t.Space), c.args[last], c.args[last-1], c.callee.Stride, c.byteSubscript(i))
	inCopy, eachByte := staged+"["+i+"]", fmt.Sprintf("for (int %s = 0; %[1]s < %d; %[1]s++)", i, size)
	call := c.callWith(slices.Concat(c.args[:last-1], []string{"0", fmt.Sprintf("(__private %s *)%s", c.elementType(last), staged)}))
	statements := fmt.Sprintf("%s %s = %s; %s", eachByte, inCopy, inMemory, call)
	if c.callee.WritesThrough(last) {
		statements = fmt.Sprintf("%s; %s %s = %s; (void)0", call, eachByte, inMemory, inCopy)
	}
	return fmt.Sprintf("({ uchar %s[%d] __attribute__((aligned(%d))); %s; })", staged, stride, stride&-stride, statements)
}

// checkAlignment makes it a fault if an argument, which has an address and a span, is not aligned.
// unless, if it is not empty, is a condition and the operator "||".
func (c *builtinCall) checkAlignment(arg int, span, address, unless string) {
	needed, ok := c.Misaligned[c.Args[arg]]
	if !ok || span == unchecked {
		return
	}
	site := c.site(arg)
	site.Kind, site.Multiple = reading.Alignment, needed
	c.checks = append(c.checks, fmt.Sprintf("clbindgen_require(%s%s, %s, %d, %s.object, %s - %[5]s.start)",
		unless, isAligned(address, needed), c.note, c.addSite(c.Call, site), span, address))
}
