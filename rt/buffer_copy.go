package rt

import (
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Copy queues copying all of src to the start of dst.
func Copy[T any](q Target, dst, src *Buffer[T]) error { return CopyAt(q, dst, 0, src, 0, src.Len()) }

// CopyAt queues copying n elements between buffers, or between two parts of
// one that do not overlap.
func CopyAt[T any](q Target, dst *Buffer[T], dstOffset int, src *Buffer[T], srcOffset, n int) (err error) {
	defer errs.Annotate(&err, "copy buffer")
	s, from, err := src.beginOnRange(q, srcOffset, n, toRead)
	if err != nil {
		return err
	}
	defer s.end()
	to, err := dst.useRange(s, dstOffset, n, toWrite)
	if err != nil {
		return err
	}
	if n == 0 {
		return s.enqueueNothing()
	}
	each := sizeOf[T]()
	return s.copyBytes(span{from, srcOffset * each}, span{to, dstOffset * each}, n*each)
}

// span is where some bytes start in a buffer, which may be a sub-buffer.
type span struct {
	buffer *memory
	start  int
}

// inRoot returns the same bytes as a span of the whole buffer.
func (s span) inRoot() span { return span{s.buffer.root, s.buffer.offset + s.start} }

// forCopy returns the span to name in a copy. That is s itself if the driver can
// take it, because using a whole buffer is undefined while another queue uses one
// of its sub-buffers.
func (s span) forCopy() span {
	if s.buffer.owner.events.Quirks.MishandlesSubBuffers {
		return s.inRoot()
	}
	return s
}

func (s span) place() command.Place {
	return command.Place{Mem: s.buffer.handle, Of: s.buffer, Origin: [3]int{s.start}}
}

// copyBytes queues copying between buffers, or between two parts of one.
func (s *submission) copyBytes(from, to span, size int) error {
	if from.buffer.root == to.buffer.root && spansOverlap(from.inRoot().start, to.inRoot().start, size) {
		return errOverlap()
	}
	if from.buffer != to.buffer && shareMemory(from.buffer, to.buffer) {
		from, to = from.inRoot(), to.inRoot() // One command cannot name both.
	}
	return s.enqueue(copyCommand(from.forCopy().place(), to.forCopy().place(), size))
}

// shareMemory reports whether two buffers have any byte in common.
func shareMemory(a, b *memory) bool {
	return a.root == b.root && a.offset < b.offset+b.size && b.offset < a.offset+a.size
}

// withTemporaryBuffer lends f a new buffer of size bytes, which lives until the
// commands that f queues have ended.
func (s *submission) withTemporaryBuffer(size int, f func(command.Place) error) error {
	handle, err := s.queue.owner.createBuffer(cl.MemReadWrite, size, nil)
	if err != nil {
		return err
	}
	// As memory like the user's, it passes on the faults in the data.
	buffer := newMemory(s.queue.owner, spec.Global, handle, size, spec.ReadWrite)
	return errors.Join(f(span{buffer, 0}.place()), buffer.Close())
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

func copyCommand(src, dst command.Place, size int) command.Command {
	return command.Command{Kind: command.CopyBuffer, Src: src, Dst: dst, Size: [3]int{size}}
}
