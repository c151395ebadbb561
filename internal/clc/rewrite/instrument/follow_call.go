package instrument

import (
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// call follows the arguments of a call into its function, or notes that they cannot be followed.
func (w *follower) call(x *syntax.Call) {
	args := make([]value, len(x.Args))
	for i, arg := range x.Args {
		if isMemory(arg.Type()) {
			args[i] = w.follow(arg)
		} else {
			w.walk(arg)
		}
	}
	w.findGapsInCall(w.f, x)
	switch {
	case x.Func != nil:
		w.passArguments(x, args)
	case x.IsBuiltin && isCheckable(x):
		for i, arg := range args {
			if arg.pointer != nil && !arg.holds(w.bytesReached(x, i)) {
				w.f.arguments[x] = append(w.f.arguments[x], w.markAccessed(arg.pointer))
			}
			w.noteUse(alignedUse{value: arg, expression: x.Args[i], access: x})
		}
	case x.IsBuiltin && !builtin.Called(x).MayAccessData() && !isPointer(x.T) && !hasUnknownImage(x):
	default:
		for i, arg := range args {
			w.escape(x.Args[i], arg)
		}
		w.noteUnfollowedCall(x)
	}
}

func (w *follower) passArguments(x *syntax.Call, args []value) {
	callee := w.callees[x.Func]
	for i, arg := range args {
		param := callee.pointers[callee.Params[i]]
		if param == nil {
			w.escape(x.Args[i], arg)
			continue
		}
		if w.f.arguments[x] == nil {
			w.f.arguments[x] = make([]*pointer, len(args))
		}
		w.f.arguments[x][i], param.room = arg.pointer, min(param.room, arg.room)
		arg.leadTo(param)
	}
}

func (w *follower) noteUnfollowedCall(x *syntax.Call) {
	headers := w.headersNamed(x.Name)
	switch {
	case x.IsBuiltin && isPointer(x.T): // It only converts a pointer.
	case w.program.IsLinked && slices.ContainsFunc(headers, func(h *clc.Header) bool { return h.Tree != nil && h.Tree.Weak }):
		w.addGap(w.f, x, "%s is weak, so a linked object may replace it", x.Name)
	case !x.IsBuiltin && slices.ContainsFunc(headers, func(h *clc.Header) bool { return h.Defines }):
		w.unread(x, "it is not known which overload of %s is called", x.Name)
	case !hasMemoryArgument(x) && !x.IsBuiltin:
	case len(headers) > 0:
		w.addGap(w.f, x, "%s is given memory, and is not in this source", x.Name)
	default:
		w.addGap(w.f, x, "%s is given memory, and it is not known what it does there", x.Name)
	}
}

// bytesReached returns the most bytes that a built-in function reaches through an argument, or
// 0 if that is not known.
func (w *follower) bytesReached(x *syntax.Call, i int) int {
	callee, t := builtin.Called(x), x.Args[i].Type()
	switch {
	case !isPointer(t):
	case callee.Is(builtin.Atomic | builtin.SecondResult):
		return t.Elem.Size
	case callee.Is(builtin.VectorAccess) && i > 0:
		if offsets := w.known.rangeOf(x.Args[i-1]); smallOffsets.Contains(offsets) {
			return (int(offsets.High) + 1) * max(callee.Stride, callee.Lanes) * t.Elem.Size
		}
	}
	return 0
}

// isCheckable reports whether [rewriter.call] can check a call of a built-in function.
func isCheckable(x *syntax.Call) bool {
	isPointerAt := func(i int) bool { return 0 <= i && i < len(x.Args) && isPointer(x.Args[i].Type()) }
	f, last := builtin.Called(x), len(x.Args)-1
	return readsEvents(x) || f.Is(builtin.VectorAccess) && last > 0 && isPointerAt(last) ||
		f.Is(builtin.Atomic) && isPointerAt(0) ||
		f.Is(builtin.SecondResult) && isPointerAt(last) ||
		f.Is(builtin.AsyncCopy) && last >= 3 && isPointerAt(0) && isPointerAt(1) ||
		f.Is(builtin.ImageRead|builtin.ImageWrite) && last > 0 && x.Args[0].Type().Kind == syntax.Image
}

// hasUnknownImage reports the reading or writing of an image whose type is not understood.
func hasUnknownImage(x *syntax.Call) bool {
	return builtin.Called(x).Is(builtin.ImageRead|builtin.ImageWrite) && !isCheckable(x)
}

func hasMemoryArgument(x *syntax.Call) bool {
	return slices.ContainsFunc(x.Args, func(arg syntax.Expr) bool { return isMemory(arg.Type()) })
}
