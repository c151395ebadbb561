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
	s, m, err := b.beginOnRange(q, offset, n, toWrite)
	if err != nil {
		return err
	}
	defer s.end()
	if n == 0 {
		return s.enqueueNothing()
	}
	pattern := bytesOf([]T{value})
	return s.queue.fill(span{m, offset * len(pattern)}, pattern, n*len(pattern), s.enqueue)
}

// fill has run queue the commands that repeat pattern over size bytes, which is not 0.
func (q *queueState) fill(to span, pattern []byte, size int, run func(...command.Command) error) error {
	short, limit := driverPattern(pattern), q.device.quirks.MaxFillEnd
	if short == nil || limit > 0 && to.inRoot().start+size > limit {
		return q.fillByCopying(to, pattern, size, run)
	}
	return run(command.Command{Kind: command.FillBuffer, Dst: to.place(), Size: [3]int{size}, Pattern: short})
}

// fillByCopying copies in a seed of patterns, then doubles the filled part.
func (q *queueState) fillByCopying(to span, pattern []byte, size int, run func(...command.Command) error) error {
	const seedSize = 64 << 10
	data := bytes.Repeat(pattern, max(min(size, seedSize)/len(pattern), 1))
	seed, err := q.owner.createBuffer(cl.MemReadOnly|cl.MemCopyHostPtr, len(data), pointerTo(data))
	if err != nil {
		return err
	}
	dst := to.forCopy().place()
	copies := []command.Command{copyCommand(command.At(seed, 0), dst, len(data))}
	for done := len(data); done < size; done *= 2 {
		copies = append(copies, copyCommand(dst, dst.Plus(done), min(done, size-done)))
	}
	return errors.Join(run(copies...), q.owner.releaseMemory(seed, len(data)))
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

// largestPowerOfTwoIn returns the largest power of two that divides n.
func largestPowerOfTwoIn(n int) int { return n & -n }
