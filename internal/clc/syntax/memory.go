package syntax

import (
	"slices"
	"strconv"
	"strings"
)

// StoresSecondResult reports a built-in function that writes through its last argument.
func StoresSecondResult(name string) bool {
	return slices.Contains([]string{"fract", "frexp", "lgamma_r", "modf", "remquo", "sincos"}, name)
}

// VectorAccessShape returns how many elements a function such as vload4 or
// vstorea_half3_rte moves, and how many each unit of its offset stands for.
func VectorAccessShape(name string) (lanes, stride int) {
	lanes, err := strconv.Atoi(strings.TrimFunc(name, func(r rune) bool { return r < '0' || r > '9' }))
	if err != nil {
		return 1, 1
	}
	if lanes == 3 && strings.Contains(name, "a_half") {
		return 3, 4
	}
	return lanes, lanes
}
