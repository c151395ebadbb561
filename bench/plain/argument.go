package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/rt"
)

// An argument is what every side passes for one parameter.
type argument struct {
	param     clc.Param
	data      []byte // a value, or a buffer's first contents
	localSize int    // in bytes
}

func (a argument) isLocal() bool  { return a.param.Pointer && a.param.Space == clc.Local }
func (a argument) isBuffer() bool { return a.param.Pointer && !a.isLocal() }
func (a argument) isOutput() bool { return a.isBuffer() && !a.param.Const }

// makeArguments returns the same data each time that it is called for a workload.
func makeArguments(w *workload, params []clc.Param) ([]argument, error) {
	random := rand.New(rand.NewPCG(1, 2))
	args := make([]argument, len(params))
	for i, p := range params {
		var err error
		if args[i], err = makeArgument(p, w.definitions[p.Name], random); err != nil {
			return nil, fmt.Errorf("parameter %s: %w", p.Name, err)
		}
	}
	return args, nil
}

func makeArgument(p clc.Param, d definition, random *rand.Rand) (a argument, err error) {
	a.param = p
	size := d.length * max(p.Type.Size, 1) // A void pointer counts bytes.
	switch {
	case d.kind == "":
		err = errors.New("no line gives it an argument")
	case a.isLocal() && d.kind == localMemory:
		a.localSize = size
	case a.isBuffer() && d.kind == zeroBuffer:
		a.data = make([]byte, size)
	case a.isBuffer() && d.kind == randomBuffer:
		a.data, err = randomBytes(laneOf(p.Type), size, d.limits, random)
	case !p.Pointer && (d.kind == integerValue || d.kind == floatValue):
		a.data, err = valueBytes(p.Type, d)
	case a.isLocal():
		err = errors.New("it points to local memory, so it needs local LENGTH")
	case a.isBuffer():
		err = errors.New("it is a pointer, so it needs zeros LENGTH or random LENGTH")
	default:
		err = errors.New("it is no pointer, so it needs a number")
	}
	return a, err
}

// laneOf returns the type of the numbers in a vector or enum. Any other type is its own lane.
func laneOf(t *clc.Type) *clc.Type {
	if t.Kind == clc.Vector || t.Kind == clc.Enum {
		return t.Elem
	}
	return t
}

func isFloat(t *clc.Type) bool { return clc.Half <= t.Kind && t.Kind <= clc.Double }

func checkFits(t *clc.Type, n int64) error {
	isSigned := t.Kind == clc.Char || t.Kind == clc.Short || t.Kind == clc.Int || t.Kind == clc.Long
	if r := integer.OfType(8*t.Size, isSigned); n < r.Low || n > r.High {
		return fmt.Errorf("%d does not fit in the type %s", n, t)
	}
	return nil
}

func valueBytes(t *clc.Type, d definition) ([]byte, error) {
	lane := laneOf(t)
	var bits uint64
	switch {
	case isFloat(lane) && d.kind == floatValue:
		bits = floatBits(lane, d.float)
	case isFloat(lane):
		bits = floatBits(lane, float64(d.integer))
	case clc.IsInteger(lane.Kind) && d.kind == integerValue:
		if err := checkFits(lane, d.integer); err != nil {
			return nil, err
		}
		bits = uint64(d.integer)
	default:
		return nil, fmt.Errorf("the type %s takes no %s", t, d.kind)
	}
	return bytes.Repeat(appendBits(nil, lane, bits), t.Size/lane.Size), nil
}

// randomBytes returns size bytes of numbers that lie within the limits, if there are any.
func randomBytes(lane *clc.Type, size int, limits []int64, random *rand.Rand) ([]byte, error) {
	var low, high int64
	var next func() uint64
	switch {
	case isFloat(lane):
		high, next = 1, func() uint64 { return floatBits(lane, float64(low)+random.Float64()*float64(high-low)) }
	case clc.IsInteger(lane.Kind):
		high, next = 100, func() uint64 { return uint64(low + random.Int64N(high-low)) }
	default:
		return nil, fmt.Errorf("the type %s has no random values; use zeros", lane)
	}
	if len(limits) > 0 {
		low, high = limits[0], limits[1]
	}
	if clc.IsInteger(lane.Kind) {
		if err := errors.Join(checkFits(lane, low), checkFits(lane, high-1)); err != nil {
			return nil, err
		}
	}
	data := make([]byte, 0, size+8)
	for len(data) < size {
		data = appendBits(data, lane, next())
	}
	return data, nil
}

func floatBits(t *clc.Type, f float64) uint64 {
	switch t.Kind {
	case clc.Half:
		return uint64(rt.NewHalf(float32(f)).Bits())
	case clc.Float:
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}

// appendBits appends as many of the low bytes of bits as a t has.
func appendBits(data []byte, t *clc.Type, bits uint64) []byte {
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+t.Size]
}
