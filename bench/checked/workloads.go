package main

import (
	"fmt"

	"github.com/clbindgen/clbindgen/rt"
)

// A workload is a kernel, and how to make its arguments.
type workload struct {
	name    string
	indexes indexes
	prepare func(*data) job
}

// A job is a kernel with its arguments.
type job struct {
	size   string
	out    *output // nil if it writes nothing
	launch func(rt.Target) error
}

// indexes says where a kernel's indexes come from.
type indexes string

const (
	fromMemory indexes = "from memory"
	fromLaunch indexes = "from ids and scalars"
	noIndexes  indexes = ""
)

var workloads = []workload{
	{"gather", fromMemory, gatherJob},
	{"gather rows", fromMemory, gatherRowsJob},
	{"sparse product", fromMemory, sparseProductJob},
	{"histogram", fromMemory, histogramJob},
	{"table look-up", fromMemory, lookUpJob},
	{"saxpy", fromLaunch, saxpyJob},
	{"transpose", fromLaunch, imageJob(Transpose)},
	{"3×3 stencil", fromLaunch, imageJob(Stencil)},
	{"n-body", fromLaunch, nbodyJob},
	{"matrix product", fromLaunch, matrixJob(Matmul)},
	{"tiled matrix product", fromLaunch, matrixJob(MatmulTiled)},
	{"empty kernel", noIndexes, emptyJob},
}

func gatherJob(d *data) job {
	n := d.scaled(16<<20, 1)
	dst, src, index := zeros[float32](d, n), d.floats(n), d.indexes(n, n)
	return job{fmt.Sprint(n), outputOf(dst), func(q rt.Target) error { return Gather(q, dst, src, index, int32(n)) }}
}

func gatherRowsJob(d *data) job {
	const width = 128
	rows := d.scaled(512<<10, 1)
	dst, src, index := zeros[float32](d, rows*width), d.floats(rows*width), d.indexes(rows, rows)
	return job{fmt.Sprintf("%d×%d", width, rows), outputOf(dst), func(q rt.Target) error {
		return GatherRows(q, dst, src, index, width, int32(rows))
	}}
}

// sparseProductJob has 8 to 24 values in each row, in random columns.
func sparseProductJob(d *data) job {
	rows := d.scaled(2<<20, 1)
	var last, next int32
	starts := generate(d, rows+1, func() int32 {
		last, next = next, next+8+d.random.Int32N(17)
		return last
	})
	columns, values := d.indexes(int(last), rows), d.floats(int(last))
	y, x := zeros[float32](d, rows), d.floats(rows)
	return job{fmt.Sprintf("%d rows", rows), outputOf(y), func(q rt.Target) error {
		return SparseProduct(q, y, starts, columns, values, x, int32(rows))
	}}
}

func histogramJob(d *data) job {
	const binCount = 1 << 16
	n := d.scaled(32<<20, 1)
	bins, keys := zeros[uint32](d, binCount), d.indexes(n, binCount)
	return job{fmt.Sprint(n), outputOf(bins), func(q rt.Target) error { return Histogram(q, bins, keys, int32(n)) }}
}

func lookUpJob(d *data) job {
	const levels = 1 << 12
	n := d.scaled(64<<20, 1)
	samples := generate(d, n, func() uint16 { return uint16(d.random.IntN(levels)) })
	dst, curve := zeros[float32](d, n), d.floats(levels)
	return job{fmt.Sprint(n), outputOf(dst), func(q rt.Target) error { return LookUp(q, dst, samples, curve, int32(n)) }}
}

func saxpyJob(d *data) job {
	n := d.scaled(64<<20, 1)
	y, x := zeros[float32](d, n), d.floats(n)
	return job{fmt.Sprint(n), outputOf(y), func(q rt.Target) error { return Saxpy(q, y, x, 0.5, int32(n)) }}
}

func imageJob(kernel func(q rt.Target, dst, src *rt.Buffer[float32], w, h int32) error) func(*data) job {
	return func(d *data) job {
		n := d.scaled(8192, 2)
		dst, src := zeros[float32](d, n*n), d.floats(n*n)
		return job{fmt.Sprintf("%d×%d", n, n), outputOf(dst), func(q rt.Target) error { return kernel(q, dst, src, int32(n), int32(n)) }}
	}
}

func nbodyJob(d *data) job {
	n := d.scaled(32<<10, 2)
	bodies := generate(d, n, func() rt.Vec4[float32] {
		return rt.Vec4[float32]{X: d.random.Float32(), Y: d.random.Float32(), Z: d.random.Float32(), W: d.random.Float32()}
	})
	pull := zeros[float32](d, n)
	return job{fmt.Sprint(n), outputOf(pull), func(q rt.Target) error { return Nbody(q, pull, bodies, int32(n)) }}
}

func matrixJob(kernel func(q rt.Target, c, a, b *rt.Buffer[float32], n int32) error) func(*data) job {
	return func(d *data) job {
		n := d.scaled(2048, 3)
		c, a, b := zeros[float32](d, n*n), d.floats(n*n), d.floats(n*n)
		return job{fmt.Sprintf("%d×%d", n, n), outputOf(c), func(q rt.Target) error { return kernel(q, c, a, b, int32(n)) }}
	}
}

func emptyJob(*data) job { return job{"1", nil, func(q rt.Target) error { return Empty(q) }} }
