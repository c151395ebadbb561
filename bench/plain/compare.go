package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// An agreement says how the results of the Go sides compare with C's.
type agreement string

const (
	sameBits agreement = "same"
	// closeEnough is for floats that differ as rounding can make them. A compiler may fuse a product
	// and a sum in one build of a kernel, and not in another.
	closeEnough agreement = "close"
	different   agreement = "DIFFER"
)

// tolerance is how far apart close floats may be, as a share of the largest in their buffer. A sum
// that cancels is small, but has the rounding errors of its large terms.
const tolerance = 1e-4

// A comparison is what was found about the results of one workload.
type comparison struct {
	agreement
	difference error // the first element that is not even close, or nil
}

// compareResults launches once on each side, and compares each output with C's. It is an error
// if the kernel changes nothing, as the sides would then agree whatever they did.
func compareResults(sides [sideCount]side, args []argument) (found comparison, err error) {
	for k := range sides {
		if _, err := takeTurn(sides, k, 1); err != nil {
			return found, err
		}
	}
	found.agreement = sameBits
	hasWritten := false
	for param, a := range args {
		if !a.isOutput() {
			continue
		}
		var results [sideCount][]byte
		for k, s := range sides {
			if results[k], err = s.read(param); err != nil {
				return found, err
			}
			if bytes.Equal(results[k], results[inC]) {
				continue
			}
			if at := firstDifference(laneOf(a.param.Type), results[k], results[inC]); at >= 0 {
				return comparison{different, describeDifference(a, sideNames[k], at, results[k], results[inC])}, nil
			}
			found.agreement = closeEnough
		}
		hasWritten = hasWritten || !bytes.Equal(results[inC], a.data)
	}
	if !hasWritten {
		return found, errors.New("the kernel changes no buffer, so there is nothing to compare")
	}
	return found, nil
}

// firstDifference returns the offset of the first number that is neither the same as C's nor
// close to it, or -1 if there is none. The buffers have the same length.
func firstDifference(lane *clc.Type, got, inC []byte) int {
	size := max(lane.Size, 1)
	var largest float64
	for at := 0; at < len(inC); at += size {
		if f := math.Abs(floatAt(lane, inC[at:])); f > largest && !math.IsInf(f, 0) {
			largest = f
		}
	}
	for at := 0; at < len(inC); at += size {
		isClose := math.Abs(floatAt(lane, got[at:])-floatAt(lane, inC[at:])) <= tolerance*largest
		if !isClose && !bytes.Equal(got[at:at+size], inC[at:at+size]) {
			return at
		}
	}
	return -1
}

// floatAt returns the float or double at the start of data. Any other type gives NaN, which is
// close to nothing.
func floatAt(t *clc.Type, data []byte) float64 {
	switch t.Kind {
	case clc.Float:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case clc.Double:
		return math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	return math.NaN()
}

// describeDifference shows the element that holds the byte at an offset, in two buffers.
func describeDifference(a argument, side string, at int, got, inC []byte) error {
	size := max(a.param.Type.Size, 1)
	start := at / size * size
	return fmt.Errorf("%s[%d] has the bytes % x on the %s side, but % x in C", a.param.Name, at/size, got[start:start+size], side, inC[start:start+size])
}
