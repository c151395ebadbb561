package rt

import (
	"bytes"
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Fill queues setting every element of b to value.
func (b *Buffer[T]) Fill(q Target, value T) error { return b.FillAt(q, value, 0, b.Len()) }

// FillAt queues setting n of b's elements, from offset, to value.
func (b *Buffer[T]) FillAt(q Target, value T, offset, n int) (err error) {
	defer errs.Annotate(&err, "fill buffer")
	s, m, err := b.beginOn(q, offset, n)
	if err != nil {
		return err
	}
	defer s.end()
	if n == 0 {
		return s.nothing()
	}
	pattern := bytesOf([]T{value})
	start, size := offset*len(pattern), n*len(pattern)
	if short := driverPattern(pattern); short != nil {
		return s.enqueue(func(q cl.Queue, events cl.Sync) error {
			return q.FillBuffer(m.handle, short, start, size, events)
		})
	}
	return s.fillByCopying(m.handle, pattern, start, size)
}

// driverPattern returns a pattern that drivers take, a power of two up to 128
// bytes long, and that repeats to make value. There may be none.
func driverPattern(value []byte) []byte {
	n := min(len(value)&-len(value), 128)
	if bytes.Equal(value[n:], value[:len(value)-n]) {
		return value[:n]
	}
	return nil
}

// fillByCopying copies in a seed of patterns, then doubles the filled part.
func (s *submission) fillByCopying(dst cl.Mem, pattern []byte, start, size int) (err error) {
	const seedSize = 64 << 10
	data := bytes.Repeat(pattern, max(min(size, seedSize)/len(pattern), 1))
	seed, err := s.queue.owner.handle.CreateBuffer(cl.MemReadOnly|cl.MemCopyHostPtr, len(data), pointerTo(data))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, seed.Release()) }()
	steps := []step{copyStep(seed, dst, 0, start, len(data))}
	for done := len(data); done < size; done *= 2 {
		steps = append(steps, copyStep(dst, dst, start, start+done, min(done, size-done)))
	}
	return s.enqueueSteps(steps...)
}
