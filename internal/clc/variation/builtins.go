package variation

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

func wordSet(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// keywords holds the words that may come before a parenthesis or semicolon without
// being a call.
var keywords = wordSet(`if else for while do switch case return break continue sizeof vec_step
typeof __typeof __alignof _Alignas _Static_assert _Generic _Pragma __attribute __extension__
void bool char uchar short ushort int uint long ulong half float double signed unsigned size_t
const volatile restrict global constant private generic`)

func isKeyword(word string) bool {
	if keywords[word] {
		return true
	}
	_, lanes := lex.SplitVector(word)
	return lanes > 0
}

// perItemFunctions holds the built-in functions whose result does not depend on the
// work-item's ids or group.
var perItemFunctions = wordSet(`acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil
copysign cos cosh cospi erf erfc exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod fract frexp
hypot ilogb ldexp lgamma lgamma_r log log2 log10 log1p logb mad maxmag minmag modf nan nextafter pow
pown powr remainder remquo rint rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc
abs abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat upsample
popcount mad24 mul24 degrees mix radians step smoothstep sign
cross dot distance length normalize fast_distance fast_length fast_normalize
isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isfinite isinf isnan
isnormal isordered isunordered signbit any all bitselect select shuffle shuffle2
mem_fence read_mem_fence write_mem_fence prefetch printf to_global to_private
__builtin_expect __builtin_offsetof __builtin_astype`)

var perItemPrefixes = strings.Fields(`native_ half_ convert_ as_ vload vstore atomic_ atom_
read_image write_image get_image_`)

func isPerItemFunction(word string) bool {
	return perItemFunctions[word] || slices.ContainsFunc(perItemPrefixes, func(p string) bool { return strings.HasPrefix(word, p) })
}

// IsLibraryFunction reports whether OpenCL C may have a built-in function of a
// name.
func IsLibraryFunction(word string) bool { return isPerItemFunction(word) || isGroupWord(word) }

// groupWords holds the keywords and built-in functions that involve the work-item's
// ids or group, or that could do anything.
var groupWords = wordSet(`local asm __asm barrier wait_group_events to_local enqueue_kernel get_work_dim
get_global_id get_global_size get_global_offset get_global_linear_id get_group_id get_num_groups
get_local_id get_local_size get_local_linear_id get_enqueued_local_size`)

// isGroupWord reports whether an identifier involves the work-item's ids or group.
// It counts even where it is not called, because a macro may call it.
func isGroupWord(word string) bool {
	switch {
	case groupWords[word]:
		return true
	case strings.Contains(word, "sub_group"), strings.Contains(word, "work_group_"):
		return true
	case strings.HasPrefix(word, "__builtin_"):
		return !perItemFunctions[word]
	}
	return strings.HasPrefix(word, "__nvvm") || strings.HasPrefix(word, "__sync")
}

// isGroupAttribute reports whether an identifier is an attribute that may ask for
// local memory, or that calls a function. The names that could also be ordinary
// identifiers count only within __attribute__((...)).
func isGroupAttribute(word string, inAttribute bool) bool {
	switch strings.Trim(word, "_") {
	case "opencl_local":
		return true
	case "address_space", "cleanup":
		return inAttribute
	}
	return false
}
