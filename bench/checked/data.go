package main

import (
	"cmp"
	"errors"
	"io"
	"math"
	"math/rand/v2"

	"github.com/clbindgen/clbindgen/rt"
)

// data makes the buffers of one workload, and keeps the first error.
type data struct {
	queue   *rt.Queue
	scale   float64
	random  *rand.Rand
	buffers []io.Closer
	err     error
}

func newData(q *rt.Queue, scale float64) *data {
	return &data{queue: q, scale: scale, random: rand.New(rand.NewPCG(1, 2))}
}

func (d *data) close() (err error) {
	for _, b := range d.buffers {
		err = errors.Join(err, b.Close())
	}
	return err
}

// scaled shrinks a size whose work grows with the given power, to a multiple of the tile.
func (d *data) scaled(size int, power float64) int {
	tiles := float64(size) * math.Pow(d.scale, 1/power) / Tile
	return int(math.Ceil(tiles)) * Tile
}

// generate returns a buffer of n elements, which element gives in order.
func generate[T any](d *data, n int, element func() T) *rt.Buffer[T] {
	values := make([]T, n)
	for i := range values {
		values[i] = element()
	}
	b, err := rt.Upload(d.queue, values)
	d.buffers, d.err = append(d.buffers, b), cmp.Or(d.err, err)
	return b
}

func zeros[T any](d *data, n int) *rt.Buffer[T] {
	b, err := rt.NewBuffer[T](d.queue, n)
	d.buffers, d.err = append(d.buffers, b), cmp.Or(d.err, err)
	return b
}

func (d *data) floats(n int) *rt.Buffer[float32] { return generate(d, n, d.random.Float32) }

func (d *data) indexes(n, limit int) *rt.Buffer[int32] {
	return generate(d, n, func() int32 { return d.random.Int32N(int32(limit)) })
}

// output is the buffer that a kernel writes, whatever its type.
type output struct {
	clear func(*rt.Queue) error
	read  func(*rt.Queue) ([]float32, error)
}

func outputOf[T float32 | uint32](b *rt.Buffer[T]) *output {
	return &output{
		clear: func(q *rt.Queue) error { return b.Fill(q, 0) },
		read: func(q *rt.Queue) ([]float32, error) {
			values, err := rt.Download(q, b)
			floats := make([]float32, len(values))
			for i, v := range values {
				floats[i] = float32(v)
			}
			return floats, err
		},
	}
}
