package instrument

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// call checks a call of a built-in function for which isCheckable holds.
func (r *rewriter) call(x *syntax.Call) {
	c := &builtinCall{guard: r.newGuard(x), Call: x, callee: builtin.Called(x), args: make([]string, len(x.Args))}
	switch {
	case c.callee.Is(builtin.VectorAccess):
		c.vectorAccess(len(x.Args) - 1)
	case c.callee.Is(builtin.Atomic | builtin.SecondResult):
		for i, arg := range x.Args {
			if isPointer(arg.Type()) && (c.callee.ReadsThrough(i) || c.callee.WritesThrough(i)) {
				c.wholeElement(i)
			}
		}
	case c.callee.Is(builtin.AsyncCopy):
		c.asyncCopy()
	case readsEvents(x):
		c.waitForEvents()
	default:
		c.imageAccess()
	}
	c.operandsBefore(len(x.Args))
	call := c.callWith(c.args)
	if c.isAligned != "" {
		call = c.byAlignment(call, c.anywhere)
	}
	c.finish(x, call, c.original(x))
}

// builtinCall is a call of a library function that is being rewritten.
type builtinCall struct {
	*guard
	*syntax.Call
	callee *builtin.Function
	// args holds the new text of each argument, or "" if it is yet to be visited.
	args []string
	// substitute, unless it is empty, is the function to call in its place.
	substitute string
}

func (c *builtinCall) callWith(args []string) string {
	return cmp.Or(c.substitute, c.Name) + "(" + strings.Join(args, ", ") + ")"
}

// operandsBefore visits the arguments before one, so that all are evaluated from the left.
func (c *builtinCall) operandsBefore(end int) {
	for i, arg := range c.Args[:end] {
		if c.args[i] == "" {
			c.args[i] = c.operand(arg, c.Args[i+1:]...)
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
	address, isAddress := syntax.Unparen(c.Args[i]).(*syntax.AddressOf)
	if _, mayBeMisaligned := c.Misaligned[c.Args[i]]; mayBeMisaligned {
		isAddress = false // Only the general check below tests that.
	}
	if isAddress && !needsChecks(address.X) {
		return // It is a variable, or a member of one.
	}
	c.operandsBefore(i)
	if isAddress && c.callee.WritesThrough(i) && c.isElement(address.X) && !c.listsWhenAddressed(address) {
		c.args[i] = "&" + c.place(address.X, true)
		return
	}
	start, span := c.pointer(i)
	span = c.checkMemory(c.Call, c.site(i), memoryAccess{span: span, address: start, size: c.elementSize(i)})
	c.checkAlignment(i, span, start, "")
}

// vectorAccess is for vload and vstore, whose last arguments are an offset and a pointer.
func (c *builtinCall) vectorAccess(last int) {
	c.operandsBefore(last - 1)
	c.args[last-1] = c.holdInteger(c.Args[last-1])
	start, span := c.pointer(last)
	pointer, site := c.Args[last], c.site(last)
	stride, size := c.callee.Stride*pointer.Type().Elem.Size, c.callee.Lanes*pointer.Type().Elem.Size
	access := memoryAccess{
		span: span, address: fmt.Sprintf("%s + (ulong)%s * %d", start, c.args[last-1], stride), size: strconv.Itoa(size),
		unless: c.hoist(pointer, c.Args[last-1], stride, size), mayOverread: !site.Write && c.canOverread(pointer.Type().Space),
	}
	access.span = c.checkMemory(c.Call, site, access)
	if needed, ok := c.Misaligned[pointer]; ok {
		c.isAligned, c.anywhere = isAligned(start, needed), c.throughCopy(last, size)
	}
	if c.callee.MayTouchPadding() {
		c.substitute = strings.Replace(c.Name, "a_half", "_half", 1)
		c.args[last-1], c.args[last] = "0", fmt.Sprintf("%s + %s * %d", c.args[last], c.args[last-1], c.callee.Stride)
	}
	if access.mayOverread { // The result is at least as large and as aligned as what it is made from.
		c.readPartly(access, pointer.Type().Space, typeOf(c.original(c.Call)), func(staged string) string {
			return fmt.Sprintf("%s(0, (__private %s *)&%s)", c.Name, c.elementType(last), staged)
		})
	}
	if spare := c.globalSpare(pointer.Type().Space, site.Write); c.isAligned == "" && c.canRedirect(spare) && (c.T.Kind == syntax.Void || c.T.Lane().IsNumber()) {
		chosen, passed := c.redirect(c.args[last], spare)
		c.args[last-1], c.args[last] = fmt.Sprintf("%s ? %s : 0", passed, c.args[last-1]), chosen
	}
}

// elementType spells what the pointer of a vload or vstore, which has been held, points to.
func (c *builtinCall) elementType(pointer int) string {
	if strings.Contains(c.Name, "half") { // Without cl_khr_fp16, no expression may have that type.
		return c.Args[pointer].Type().Elem.String()
	}
	return typeOf("*" + c.args[pointer])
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
		span := c.checkMemory(c.Call, c.site(i), memoryAccess{span: spans[i], address: addresses[i], size: size})
		c.checkAlignment(i, span, addresses[i], count+" == 0 || ")
	}
	c.decideCount(2, count, "0")
}

// decideCount makes the checks choose between two counts for an argument, and not whether to call.
func (c *builtinCall) decideCount(arg int, count, otherwise string) {
	if len(c.checks) > 0 {
		count = fmt.Sprintf("(%s ? %s : %s)", c.condition(), count, otherwise)
	}
	c.args[arg], c.checks = count, nil
}

// readsEvents reports a call of wait_group_events that could read past its list. The usual
// call, with 1 and the address of a variable, cannot.
func readsEvents(x *syntax.Call) bool {
	if x.Name != "wait_group_events" || len(x.Args) != 2 || !isPointer(x.Args[1].Type()) {
		return false
	}
	count, isConstant := syntax.Unparen(x.Args[0]).(*syntax.Const)
	address, isAddress := syntax.Unparen(x.Args[1]).(*syntax.AddressOf)
	return !isConstant || count.Int != 1 || !isAddress || needsChecks(address.X)
}

// waitForEvents checks the list of such a call, which all work-items of a group must make. After
// a fault, it waits for the events that there are.
func (c *builtinCall) waitForEvents() {
	count := c.holdInteger(c.Args[0])
	address, span := c.pointer(1)
	size := fmt.Sprintf("clbindgen_copy_size(%s, 1, %s)", count, c.elementSize(1))
	span = c.checkMemory(c.Call, c.site(1), memoryAccess{span: span, address: address, size: size})
	c.decideCount(0, count, fmt.Sprintf("clbindgen_room(%s, %s) / %s", span, address, c.elementSize(1)))
}
