package main

import (
	"errors"

	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/rt"
)

// simulate moves the bodies on by some steps, and returns their energy.
func simulate(q *rt.Queue, bodies []kernels.Body, p kernels.Physics, steps int) (_ float32, err error) {
	now, errNow := rt.Upload(q, bodies)
	next, errNext := rt.NewBuffer[kernels.Body](q, len(bodies))
	total, errTotal := rt.NewBuffer[float32](q, 1)
	defer func() { err = errors.Join(err, now.Close(), next.Close(), total.Close()) }()
	n, energy := int32(len(bodies)), make([]float32, 1)
	for err = errors.Join(errNow, errNext, errTotal); err == nil && steps > 0; steps-- {
		err = kernels.Advance(q, next, now, p, n)
		now, next = next, now
	}
	if err == nil {
		err = errors.Join(kernels.Energy(q, total, now, p, n, 64), total.Read(q, energy), now.Read(q, bodies))
	}
	return energy[0], err
}
