package main

import (
	"github.com/clbindgen/clbindgen/examples/kernels"
	"github.com/clbindgen/clbindgen/examples/nbody/space"
	"github.com/clbindgen/clbindgen/rt"
)

// preferredSize is the energy kernel's group size, where the device allows it.
const preferredSize = 256

// simulate returns the bodies as they are after some steps.
func simulate(q *rt.Queue, bodies []space.Body, p kernels.Physics, steps int) ([]space.Body, error) {
	now, err := rt.Upload(q, bodies)
	if err != nil {
		return nil, err
	}
	defer now.Close()

	next, err := rt.NewBuffer[space.Body](q, len(bodies))
	if err != nil {
		return nil, err
	}
	defer next.Close()

	for range steps {
		if err := kernels.Advance(q, next, now, p, int32(len(bodies))); err != nil {
			return nil, err
		}
		now, next = next, now
	}
	return rt.Download(q, now)
}

// energyGroupSize returns a group size that the energy kernel can run with on
// q's device. It is a power of two, because the kernel halves the group at
// each step of its sum.
func energyGroupSize(q *rt.Queue) (int, error) {
	info, err := kernels.NbodyProgram.Kernel("energy").Info(q)
	if err != nil {
		return 0, err
	}
	size := preferredSize
	for size > info.MaxGroupSize {
		size /= 2
	}
	return size, nil
}

// totalEnergy returns the kinetic and potential energy of the bodies, added up
// by one group of size work-items.
func totalEnergy(q *rt.Queue, bodies []space.Body, p kernels.Physics, size int) (float32, error) {
	onDevice, err := rt.Upload(q, bodies, rt.ReadOnly())
	if err != nil {
		return 0, err
	}
	defer onDevice.Close()

	total, err := rt.NewBuffer[float32](q, 1)
	if err != nil {
		return 0, err
	}
	defer total.Close()

	// The kernel's directive runs one work-item for each element of scratch.
	scratch := rt.Local[float32](size)
	if err := kernels.Energy(q.Group(size), total, onDevice, p, int32(len(bodies)), scratch); err != nil {
		return 0, err
	}

	result, err := rt.Download(q, total)
	if err != nil {
		return 0, err
	}
	return result[0], nil
}
