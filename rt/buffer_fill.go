package rt

import (
	"bytes"
	"errors"

	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/command"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// Fill queues setting every element of b to value.
func (b *Buffer[T]) Fill(q Target, value T) error { return b.FillAt(q, value, 0, b.Len()) }

// FillAt queues setting n of b's elements, from offset, to value.
func (b *Buffer[T]) FillAt(q Target, value T, offset, n int) (err error) {
	defer errs.Annotate(&err, "fill buffer")
	s, m, err := b.beginOnRange(q, offset, n)
	if err != nil {
		return err
	}
	defer s.end()
	if n == 0 {
		return s.enqueueNothing()
	}
	pattern := bytesOf([]T{value})
	start, size := offset*len(pattern), n*len(pattern)
	if short := driverPattern(pattern); short != nil {
		return s.enqueue(fillCommand(m.handle, short, start, size))
	}
	return s.fillByCopying(m.handle, pattern, start, size)
}

func fillCommand(dst cl.Mem, pattern []byte, start, size int) command.Command {
	return command.Command{Kind: command.FillBuffer, Dst: command.At(dst, start), Size: [3]int{size}, Pattern: pattern}
}

// driverPattern returns a pattern that drivers take, a power of two up to 128
// bytes long, and that repeats to make value. There may be none.
func driverPattern(value []byte) []byte {
	n := min(largestPowerOfTwoIn(len(value)), 128)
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
	steps := []command.Command{copyCommand(seed, dst, 0, start, len(data))}
	for done := len(data); done < size; done *= 2 {
		steps = append(steps, copyCommand(dst, dst, start, start+done, min(done, size-done)))
	}
	return s.enqueue(steps...)
}

// largestPowerOfTwoIn returns the largest power of two that divides n.
func largestPowerOfTwoIn(n int) int { return n & -n }
