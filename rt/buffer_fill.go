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
		return s.enqueue(fillCommands(m.handle, short, start, size)...)
	}
	return s.fillByCopying(span{m, start}, pattern, size)
}

// maxFill is the most bytes that one command fills. A driver may count elements in
// 32 bits. It is a variable so that tests can lower it, to a multiple of 128.
var maxFill = 1 << 30

// fillCommands returns the commands that fill size bytes, which is not 0.
func fillCommands(dst cl.Mem, pattern []byte, start, size int) (fills []command.Command) {
	for done := 0; done < size; done += maxFill {
		fills = append(fills, command.Command{
			Kind: command.FillBuffer, Dst: command.At(dst, start+done), Size: [3]int{min(maxFill, size-done)}, Pattern: pattern,
		})
	}
	return fills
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
func (s *submission) fillByCopying(to span, pattern []byte, size int) (err error) {
	const seedSize = 64 << 10
	to = to.forCopy()
	dst, start := to.buffer.handle, to.start
	data := bytes.Repeat(pattern, max(min(size, seedSize)/len(pattern), 1))
	seed, err := s.queue.owner.createBuffer(cl.MemReadOnly|cl.MemCopyHostPtr, len(data), pointerTo(data))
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
