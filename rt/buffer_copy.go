package rt

import (
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Copy queues copying all of src to the start of dst.
func Copy[T any](q Target, dst, src *Buffer[T]) error { return CopyAt(q, dst, 0, src, 0, src.Len()) }

// CopyAt queues copying n elements between buffers, or between two parts of
// one that do not overlap.
func CopyAt[T any](q Target, dst *Buffer[T], dstOffset int, src *Buffer[T], srcOffset, n int) (err error) {
	defer errs.Annotate(&err, "copy buffer")
	s, from, err := src.beginOnRange(q, srcOffset, n)
	if err != nil {
		return err
	}
	defer s.end()
	to, err := dst.useRange(s, dstOffset, n)
	if err != nil {
		return err
	}
	if n == 0 {
		return s.enqueueNothing()
	}
	each := sizeOf[T]()
	srcStart, dstStart, size := from.offset+srcOffset*each, to.offset+dstOffset*each, n*each
	if from.root == to.root && spansOverlap(srcStart, dstStart, size) {
		return errOverlap()
	}
	return s.enqueue(copyCommand(from.root.handle, to.root.handle, srcStart, dstStart, size))
}

func errOverlap() error { return errs.BadArgument("the source and the destination overlap") }

// spansOverlap reports whether two spans of length n, from a and from b, do.
func spansOverlap(a, b, n int) bool { return a < b+n && b < a+n }

// boxesOverlap is spansOverlap for boxes of one size.
func boxesOverlap(a, b, size [3]int) bool {
	for d, n := range size {
		if !spansOverlap(a[d], b[d], n) {
			return false
		}
	}
	return true
}

func copyCommand(src, dst cl.Mem, srcStart, dstStart, size int) command.Command {
	return command.Command{Kind: command.CopyBuffer, Src: command.At(src, srcStart), Dst: command.At(dst, dstStart), Size: [3]int{size}}
}
