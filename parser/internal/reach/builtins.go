package reach

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		s[word] = true
	}
	return s
}

// keywords holds the words that a bracket or semicolon can follow with no call.
var keywords = set(`if else for while do switch case return break continue sizeof vec_step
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

// solitary holds the built-in functions that do the same in any group.
var solitary = set(`acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil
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

var solitaryPrefixes = strings.Fields(`native_ half_ convert_ as_ vload vstore atomic_ atom_
read_image write_image get_image_`)

func isSolitary(word string) bool {
	return solitary[word] || slices.ContainsFunc(solitaryPrefixes, func(p string) bool { return strings.HasPrefix(word, p) })
}

// IsLibrary reports whether OpenCL C may have a function of a name.
func IsLibrary(word string) bool { return isSolitary(word) || isCooperative(word) }

var cooperative = set(`local asm __asm barrier wait_group_events to_local enqueue_kernel get_work_dim
get_global_id get_global_size get_global_offset get_global_linear_id get_group_id get_num_groups
get_local_id get_local_size get_local_linear_id get_enqueued_local_size`)

// isCooperative reports a word that is a doubt even where it is not called,
// since a macro may call it.
func isCooperative(word string) bool {
	return cooperative[word] || strings.Contains(word, "sub_group") || strings.Contains(word, "work_group_") ||
		strings.HasPrefix(word, "__builtin_") && !solitary[word] || strings.HasPrefix(word, "__nvvm") || strings.HasPrefix(word, "__sync")
}

// isDoubtfulAttribute reports an attribute that asks for local memory, or calls a
// function with no brackets. inside says that the word is seen to be an attribute.
func isDoubtfulAttribute(word string, inside bool) bool {
	word = strings.Trim(word, "_")
	return word == "opencl_local" || inside && (word == "address_space" || word == "cleanup")
}
