package rt

import (
	"encoding/binary"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// checkCoverage refuses a launch whose size surely leaves work undone. Its arguments have
// been bound.
func (o *kernelObject) checkCoverage(l *Launch, computed *[3]int, args []Arg) error {
	return o.planner.CheckCoverage(&o.Launcher.Work, &l.work, computed, func(operand reading.Operand) (int64, bool) {
		if operand.Param >= len(args) {
			return 0, false
		}
		if operand.ImageQuery != "" {
			return args[operand.Param].imageSize(operand.ImageQuery)
		}
		return args[operand.Param].integer(operand)
	})
}

// integer reads an operand from a value. A ulong past the largest int64 has no result.
func (a *Arg) integer(operand reading.Operand) (int64, bool) {
	end := operand.Offset + operand.Bits/8
	if a.class != valueArg || operand.Offset < 0 || end < operand.Offset || end > a.size || operand.Bits > 64 {
		return 0, false
	}
	var word [8]byte
	copy(word[:], unsafe.Slice((*byte)(a.pointer), a.size)[operand.Offset:end])
	n := int64(binary.LittleEndian.Uint64(word[:]))
	if unused := 64 - operand.Bits; operand.Signed {
		return n << unused >> unused, true
	}
	return n, n >= 0
}

// imageSize returns what a function such as get_image_width gives for an image.
func (a *Arg) imageSize(query string) (int64, bool) {
	if a.class != imageArg || a.pointer == nil {
		return 0, false
	}
	switch m := a.memory(); {
	case query == "get_image_width":
		return int64(m.dimensions[0]), true
	case query == "get_image_height", m.shape == spec.Image1DArray:
		return int64(m.dimensions[1]), true
	default: // the depth, or the number of layers
		return int64(m.dimensions[2]), true
	}
}
