package instrument

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// call checks a call of a built-in function for which isCheckable holds.
func (r *rewriter) call(x *syntax.Call) {
	c := &builtinCall{guard: guard{rewriter: r}, Call: x, callee: builtin.Called(x), args: make([]string, len(x.Args))}
	c.rewrite()
}

// builtinCall is a call of a library function that is being rewritten.
type builtinCall struct {
	guard
	*syntax.Call
	callee *builtin.Function
	// args holds the new text of each argument, or "" if it is yet to be visited.
	args []string
}

// rewrite reports whether the function is one that needs checks.
func (c *builtinCall) rewrite() bool {
	isPointerAt := func(i int) bool { return 0 <= i && i < len(c.Args) && isPointer(c.Args[i].Type()) }
	switch f, last := c.callee, len(c.Args)-1; {
	case f.Is(builtin.VectorAccess) && last > 0 && isPointerAt(last):
		c.vectorAccess(last)
	case f.Is(builtin.Atomic) && isPointerAt(0), f.Is(builtin.SecondResult) && isPointerAt(last):
		for i := range c.Args {
			if isPointerAt(i) && (f.ReadsThrough(i) || f.WritesThrough(i)) {
				c.wholeElement(i)
			}
		}
	case f.Is(builtin.AsyncCopy) && last >= 3 && isPointerAt(0) && isPointerAt(1):
		c.asyncCopy()
	case f.Is(builtin.ImageRead|builtin.ImageWrite) && last > 0 && c.Args[0].Type().Kind == syntax.Image:
		c.imageAccess()
	default:
		return false
	}
	c.operandsBefore(len(c.Args))
	c.finish(c.Call, c.Name+"("+strings.Join(c.args, ", ")+")", c.original(c.Call))
	return true
}

// operandsBefore visits the arguments before one, so that all are evaluated from the left.
func (c *builtinCall) operandsBefore(end int) {
	for i, arg := range c.Args[:end] {
		if c.args[i] == "" {
			c.args[i] = c.operand(arg, c.Args[end:]...)
		}
	}
}

// pointer evaluates an argument, and returns its address and span.
func (c *builtinCall) pointer(i int) (address, span string) {
	c.args[i], span = c.holdPointer(c.Args[i])
	return c.address(c.args[i], c.Args[i].Type().Space), span
}

// site describes the access through an argument, for the message of a fault.
func (c *builtinCall) site(pointer int) reading.Site {
	return reading.Site{Write: c.callee.WritesThrough(pointer), Operand: c.forMessage(c.Args[pointer]), Function: c.Name}
}

func (c *builtinCall) elementSize(pointer int) string { return "sizeof(*" + c.args[pointer] + ")" }

// wholeElement checks the one element that an argument points to.
func (c *builtinCall) wholeElement(i int) {
	if address, ok := syntax.Unparen(c.Args[i]).(*syntax.AddressOf); ok && !needsChecks(address.X) {
		return // It is a variable, or a member of one.
	}
	c.operandsBefore(i)
	address, span := c.pointer(i)
	c.checkMemory(c.Call, c.site(i), span, address, c.elementSize(i))
}

// vectorAccess is for vload and vstore, whose last arguments are an offset and a pointer.
func (c *builtinCall) vectorAccess(last int) {
	c.operandsBefore(last - 1)
	c.args[last-1] = c.holdInteger(c.Args[last-1])
	start, span := c.pointer(last)
	element := c.Args[last].Type().Elem.Size
	address := fmt.Sprintf("%s + (ulong)%s * %d", start, c.args[last-1], c.callee.Stride*element)
	c.checkMemory(c.Call, c.site(last), span, address, strconv.Itoa(c.callee.Lanes*element))
}

// asyncCopy checks both ends of an asynchronous copy. A bad copy cannot be left out, since the
// kernel will wait for its event, so it copies no elements instead.
func (c *builtinCall) asyncCopy() {
	var addresses, spans [2]string
	for i := range 2 {
		addresses[i], spans[i] = c.pointer(i)
	}
	count, globalStride := c.holdInteger(c.Args[2]), "1"
	if len(c.Args) == 5 {
		globalStride = c.holdInteger(c.Args[3])
		c.args[3] = globalStride
	}
	for i := range 2 {
		stride := globalStride
		if c.Args[i].Type().Space == syntax.Local {
			stride = "1"
		}
		size := fmt.Sprintf("clbindgen_copy_size(%s, %s, %s)", count, stride, c.elementSize(i))
		c.checkMemory(c.Call, c.site(i), spans[i], addresses[i], size)
	}
	c.args[2], c.checks = fmt.Sprintf("(%s ? %s : 0)", c.condition(), count), nil
}

// imageAccess checks the image's format and, unless a sampler takes care of them, the
// coordinates.
func (c *builtinCall) imageAccess() {
	shape, write := shapeOf(c.Args[0]), c.callee.Is(builtin.ImageWrite)
	site := reading.Site{Kind: reading.Format, Write: write, Operand: c.forMessage(c.Args[0]), Function: c.Name}
	c.checks = append(c.checks, fmt.Sprintf("clbindgen_check_format(%s, %d, %d, %s.s3)",
		state, c.addSite(c.Call, site), reading.ChannelClass(c.Name), shape))

	hasOnlyCoordinates := write && len(c.Args) == 3 || !write && len(c.Args) == 2
	if !hasOnlyCoordinates {
		return
	}
	c.visit(c.Args[1])
	count := coordinateCount(c.Args[0].Type().Name)
	c.args[1] = c.hold([...]string{1: "int", 2: "int2", 3: "int4"}[count], c.Args[1])
	for dimension := range count {
		lane := ".s" + strconv.Itoa(dimension)
		coordinate := c.args[1]
		if count > 1 {
			coordinate += lane
		}
		site.Kind, site.Dimension = reading.Coordinate, dimension
		c.checkIndex(c.Call, site, coordinate, shape+lane)
	}
}

// shapeOf returns an int4 with an image's size and the class of its channels. An image can
// only be a parameter, and the rewritten function has an extra parameter with that int4.
func shapeOf(image syntax.Expr) string {
	if name, ok := syntax.Unparen(image).(*syntax.Name); ok {
		return companion(name.Var, 0)
	}
	return anyShape
}

// anyShape is the shape that any access suits.
const anyShape = "((int4)(INT_MAX, INT_MAX, INT_MAX, -1))"

// coordinateCount returns how many coordinates a type of image takes, a layer among them.
func coordinateCount(imageType string) int {
	count := 1
	switch {
	case strings.HasPrefix(imageType, "image2d"):
		count = 2
	case strings.HasPrefix(imageType, "image3d"):
		count = 3
	}
	if strings.Contains(imageType, "array") {
		count++
	}
	return count
}
