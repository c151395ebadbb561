package builtin

import (
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// This file enters the functions that have a name for each type, length or rounding mode.

var laneCounts = [...]int{1, 2, 3, 4, 8, 16}

// addRounding enters a function, and its variant for each rounding mode.
func (t table) addRounding(f Function, name string) {
	for _, mode := range [...]string{"", "_rte", "_rtz", "_rtp", "_rtn"} {
		t[name+mode] = &f
	}
}

// addConversions enters functions such as as_float and convert_uchar4_sat_rte.
func (t table) addConversions() {
	for _, lane := range anyNumber {
		for _, lanes := range laneCounts {
			to := syntax.VectorOf(lane, lanes)
			typeName, result := to.String(), always(to)
			t.add(Pure|Reinterpretation, result, "as_"+typeName)
			t.addRounding(Function{traits: Pure | Conversion, result: result}, "convert_"+typeName)
			if lane.Kind == syntax.Integer {
				t.addRounding(Function{traits: Pure | Conversion | Saturates, result: result}, "convert_"+typeName+"_sat")
			}
		}
	}
	t.add(Pure|Reinterpretation, always(syntax.ULongType), `as_size_t as_uintptr_t`)
	t.add(Pure|Reinterpretation, always(syntax.LongType), `as_ptrdiff_t as_intptr_t`)
}

// addVectorAccesses enters functions such as vload4 and vstorea_half8_rte.
func (t table) addVectorAccesses() {
	for _, lanes := range laneCounts {
		count := ""
		if lanes > 1 {
			count = strconv.Itoa(lanes)
			t.addLike(vectorLoad(lanes, lanes, loadedVector(lanes)), "vload"+count)
			t.addLike(vectorStore(lanes, lanes), "vstore"+count)
		}
		// The functions with an "a" take aligned vectors, where three lanes have the room of four.
		// Drivers may read all of that room, which its alignment makes harmless.
		alignedStride := lanes
		if lanes == 3 {
			alignedStride = 4
		}
		floats := always(syntax.VectorOf(syntax.FloatType, lanes))
		t.addLike(vectorLoad(lanes, lanes, floats), "vload_half"+count)
		t.addLike(vectorLoad(lanes, alignedStride, floats), "vloada_half"+count)
		t.addRounding(vectorStore(lanes, lanes), "vstore_half"+count)
		t.addRounding(vectorStore(lanes, alignedStride), "vstorea_half"+count)
	}
}

func vectorLoad(lanes, stride int, result resultRule) Function {
	return Function{traits: VectorAccess, result: result, reads: argument(1), Lanes: lanes, Stride: stride}
}

func vectorStore(lanes, stride int) Function {
	return Function{traits: VectorAccess, result: always(syntax.VoidType), writes: argument(2), Lanes: lanes, Stride: stride}
}
