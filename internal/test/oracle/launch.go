package oracle

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// The limits of a launch, which the ranges of expressions rely on.
const (
	maxGlobal    = 16
	maxOffset    = 8
	maxWorkItems = 36
	minScalar    = -3
	maxScalar    = 12
)

// smallRange returns the values that a launch gives to a scalar of type t.
func smallRange(t intType) interval {
	if t.signed {
		return interval{minScalar, maxScalar}
	}
	return interval{0, maxScalar}
}

// Launch is the work size and arguments of one launch.
type Launch struct {
	Dims int
	// Unused dimensions are 1 in Global, and in Local unless that is all zeros, which
	// leaves the group to the driver.
	Global, Local, Offset [3]int
	// Sizes has the size in bytes of each pointer's memory. 0 is NULL.
	Sizes [Pointers]int
	// Values has the arguments that follow the pointers.
	Values [][]byte
}

// NewLaunch returns a random launch of k, without Sizes.
func (k *Kernel) NewLaunch(r *rand.Rand) Launch {
	l := Launch{Dims: k.dims, Global: [3]int{1, 1, 1}}
	if r.IntN(10) == 0 {
		l.Dims = 1 + r.IntN(3)
	}
	hasOffset, room := r.IntN(4) == 0, maxWorkItems
	for _, dim := range r.Perm(l.Dims) {
		l.Global[dim] = 1 + r.IntN(min(room, maxGlobal/l.Dims))
		room /= l.Global[dim]
		if hasOffset {
			l.Offset[dim] = r.IntN(maxOffset + 1)
		}
	}
	if r.IntN(3) > 0 {
		l.Local = l.RandomGroup(r)
	}
	for _, p := range k.scalars {
		l.Values = append(l.Values, scalarBytes(r, p))
	}
	small := func(t intType) []byte { return scalarBytes(r, scalarParam{typ: t}) }
	padding := []byte{0xAA, 0xAA, 0xAA, 0xAA}
	l.Values = append(l.Values,
		slices.Concat(small(ucharType), padding[:3], small(integer), small(ushortType), small(ushortType), padding, small(longType)),
		slices.Concat(small(integer), small(integer), small(integer), small(integer)))
	return l
}

// RandomGroup returns a group that divides the launch.
func (l Launch) RandomGroup(r *rand.Rand) (group [3]int) {
	for dim, size := range l.Global {
		group[dim] = 1 + r.IntN(size)
		for size%group[dim] != 0 {
			group[dim]++
		}
	}
	return group
}

// Neighbour returns l with one thing changed, other than its Sizes.
func (k *Kernel) Neighbour(r *rand.Rand, l Launch) Launch {
	other := k.NewLaunch(r)
	switch r.IntN(6) {
	case 0:
		l.Dims, l.Global, l.Local, l.Offset = other.Dims, other.Global, other.Local, other.Offset
	case 1:
		l.Offset[r.IntN(l.Dims)] = r.IntN(maxOffset + 1)
	case 2:
		l.Local = l.RandomGroup(r)
	case 3:
		l.Local = [3]int{}
	default:
		i := r.IntN(len(l.Values))
		l.Values = slices.Clone(l.Values)
		l.Values[i] = other.Values[i]
	}
	return l
}

func scalarBytes(r *rand.Rand, p scalarParam) []byte {
	n := int64(r.IntN(maxScalar + 1))
	switch {
	case p.wide && r.IntN(2) == 0: // near where a type wraps around
		n = int64(r.IntN(5)-3) + []int64{0, 1 << 7, 1 << 15, 1 << 31, 1 << 32, -1 << 63}[r.IntN(6)]
	case p.typ.signed && r.IntN(12) == 0:
		n = int64(minScalar + r.IntN(-minScalar))
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:p.typ.bits/8]
}
