package syntax

import (
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// resultRule gives the type of a call from its arguments.
type resultRule func(ts *Types, args []Expr) *Type

// LibraryResult returns the type of a call of a built-in function, which is
// UnknownType if the arguments leave it open. It returns nil if OpenCL C has no
// function of that name.
func (ts *Types) LibraryResult(name string, args []Expr) *Type {
	rule := libraryRule(name)
	if rule == nil {
		return nil
	}
	return rule(ts, args)
}

// InLibrary reports whether OpenCL C has a built-in function of a name.
func InLibrary(name string) bool { return libraryRule(name) != nil }

func libraryRule(name string) resultRule {
	if rule := library()[name]; rule != nil {
		return rule
	}
	if rest, ok := strings.CutPrefix(name, "convert_"); ok {
		return namedResult(strings.TrimSuffix(withoutRounding(rest), "_sat"))
	}
	if rest, ok := strings.CutPrefix(name, "as_"); ok {
		return namedResult(rest)
	}
	if strings.HasPrefix(name, "vload") || strings.HasPrefix(name, "vstore") {
		return vectorAccessRule(name)
	}
	return nil
}

var library = sync.OnceValue(func() map[string]resultRule {
	rules := make(map[string]resultRule, 512)
	add := func(rule resultRule, names string) {
		for name := range strings.FieldsSeq(names) {
			rules[name] = rule
		}
	}
	addWorkItemFunctions(add)
	addMathFunctions(add)
	addIntegerFunctions(add)
	addMemoryFunctions(add)
	addImageFunctions(add)
	addPipeAndQueueFunctions(add)
	return rules
})

func addWorkItemFunctions(add func(resultRule, string)) {
	add(always(ULongType), `get_global_id get_global_size get_global_offset get_global_linear_id get_group_id
		get_num_groups get_local_id get_local_size get_local_linear_id get_enqueued_local_size`)
	add(always(UIntType), `get_work_dim get_sub_group_size get_max_sub_group_size get_num_sub_groups
		get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id`)
	add(always(VoidType), `barrier work_group_barrier sub_group_barrier mem_fence read_mem_fence write_mem_fence`)
	add(always(IntType), `work_group_all work_group_any sub_group_all sub_group_any printf`)
	add(always(LongType), `__builtin_expect`)
	add(generic(wideNumbers, 1), `work_group_broadcast work_group_reduce_add work_group_reduce_min work_group_reduce_max
		work_group_scan_exclusive_add work_group_scan_exclusive_min work_group_scan_exclusive_max
		work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max`)
	add(subGroupResult, `sub_group_broadcast sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max
		sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max
		sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max`)
	add(generic(anyNumber, 1), `sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down`)
}

func addMathFunctions(add func(resultRule, string)) {
	add(generic(anyFloat, 1), `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc
		exp exp2 exp10 expm1 fabs floor fract frexp ldexp lgamma lgamma_r log log2 log10 log1p logb modf pown rint
		rootn round rsqrt sin sincos sinh sinpi sqrt tan tanh tanpi tgamma trunc degrees radians sign normalize`)
	add(generic(anyFloat, 2), `atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr
		remainder remquo step cross`)
	add(generic(anyFloat, 3), `fma mad mix smoothstep`)
	add(generic(onlyFloat, 1), `fast_normalize
		half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sin
		half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10
		native_recip native_rsqrt native_sin native_sqrt native_tan`)
	add(generic(onlyFloat, 2), `half_divide half_powr native_divide native_powr`)
	add(derived(anyFloat, 1, (*Type).Lane), `length`)
	add(derived(anyFloat, 2, (*Type).Lane), `dot distance`)
	add(always(FloatType), `fast_length fast_distance`)
	add(byLane(anyFloat, 1, func(*Type) *Type { return IntType }), `ilogb`)
	add(byLane(anyInteger, 1, func(t *Type) *Type { return FloatOf(t.Size) }), `nan`)
	add(derived(anyFloat, 1, TruthType), `isfinite isinf isnan isnormal signbit`)
	add(derived(anyFloat, 2, TruthType), `isequal isnotequal isgreater isgreaterequal isless islessequal
		islessgreater isordered isunordered`)
}

func addIntegerFunctions(add func(resultRule, string)) {
	unsigned := func(t *Type) *Type { return IntegerOf(t.Size, false) }
	add(byLane(anyInteger, 1, unsigned), `abs`)
	add(byLane(anyInteger, 2, unsigned), `abs_diff`)
	add(byLane(anyInteger, 1, func(t *Type) *Type { return IntegerOf(2*t.Size, t.Signed) }), `upsample`)
	add(generic(anyInteger, 1), `clz ctz popcount`)
	add(generic(anyInteger, 2), `add_sat sub_sat hadd rhadd mul_hi rotate`)
	add(generic(anyInteger, 3), `mad_hi mad_sat`)
	add(generic(int32s, 2), `mul24`)
	add(generic(int32s, 3), `mad24`)
	add(generic(anyNumber, 2), `min max`)
	add(generic(anyNumber, 3), `clamp bitselect`)
	add(always(IntType), `any all`)
	add(selectResult, `select`)
	add(shuffleResult, `shuffle shuffle2`)
}

func addMemoryFunctions(add func(resultRule, string)) {
	add(pointeeResult, `atomic_add atomic_sub atomic_xchg atomic_inc atomic_dec atomic_cmpxchg atomic_min atomic_max
		atomic_and atomic_or atomic_xor atom_add atom_sub atom_xchg atom_inc atom_dec atom_cmpxchg atom_min atom_max
		atom_and atom_or atom_xor atomic_load atomic_load_explicit atomic_exchange atomic_exchange_explicit
		atomic_fetch_add atomic_fetch_add_explicit atomic_fetch_sub atomic_fetch_sub_explicit
		atomic_fetch_or atomic_fetch_or_explicit atomic_fetch_xor atomic_fetch_xor_explicit
		atomic_fetch_and atomic_fetch_and_explicit atomic_fetch_min atomic_fetch_min_explicit
		atomic_fetch_max atomic_fetch_max_explicit`)
	add(always(BoolType), `atomic_compare_exchange_strong atomic_compare_exchange_strong_explicit
		atomic_compare_exchange_weak atomic_compare_exchange_weak_explicit
		atomic_flag_test_and_set atomic_flag_test_and_set_explicit`)
	add(always(VoidType), `atomic_init atomic_store atomic_store_explicit atomic_flag_clear atomic_flag_clear_explicit
		atomic_work_item_fence wait_group_events prefetch`)
	add(generic(anyNumber, 1), `ATOMIC_VAR_INIT`)
	add(opaque("event_t"), `async_work_group_copy async_work_group_strided_copy`)
	add(always(UIntType), `get_fence`)
	add(pointerInto(Global), `to_global`)
	add(pointerInto(Local), `to_local`)
	add(pointerInto(Private), `to_private`)
}

func addImageFunctions(add func(resultRule, string)) {
	add(byImage("depth", FloatType, VectorOf(FloatType, 4)), `read_imagef`)
	add(always(VectorOf(IntType, 4)), `read_imagei`)
	add(always(VectorOf(UIntType, 4)), `read_imageui`)
	add(always(VectorOf(HalfType, 4)), `read_imageh`)
	add(always(VoidType), `write_imagef write_imagei write_imageui write_imageh`)
	add(always(IntType), `get_image_width get_image_height get_image_depth get_image_channel_data_type
		get_image_channel_order get_image_num_samples get_image_num_mip_levels`)
	add(always(ULongType), `get_image_array_size`)
	add(byImage("3d", VectorOf(IntType, 4), VectorOf(IntType, 2)), `get_image_dim`)
}

func addPipeAndQueueFunctions(add func(resultRule, string)) {
	add(always(IntType), `read_pipe write_pipe enqueue_kernel enqueue_marker`)
	add(always(UIntType), `get_pipe_num_packets get_pipe_max_packets get_kernel_work_group_size
		get_kernel_preferred_work_group_size_multiple get_kernel_sub_group_count_for_ndrange
		get_kernel_max_sub_group_size_for_ndrange`)
	add(always(BoolType), `is_valid_reserve_id is_valid_event`)
	add(always(VoidType), `commit_read_pipe commit_write_pipe work_group_commit_read_pipe work_group_commit_write_pipe
		sub_group_commit_read_pipe sub_group_commit_write_pipe retain_event release_event set_user_event_status
		capture_event_profiling_info`)
	add(opaque("reserve_id_t"), `reserve_read_pipe reserve_write_pipe work_group_reserve_read_pipe
		work_group_reserve_write_pipe sub_group_reserve_read_pipe sub_group_reserve_write_pipe`)
	add(opaque("queue_t"), `get_default_queue`)
	add(opaque("clk_event_t"), `create_user_event`)
	add(opaque("ndrange_t"), `ndrange_1D ndrange_2D ndrange_3D`)
}

// PredefinedType returns the type of a value that OpenCL C names but the
// preprocessor does not define, such as CLK_FILTER_NEAREST. It returns nil for any
// other name.
func (ts *Types) PredefinedType(name string) *Type {
	switch name {
	case "CLK_NULL_QUEUE":
		return ts.Handle(Opaque, "queue_t")
	case "CLK_NULL_EVENT":
		return ts.Handle(Opaque, "clk_event_t")
	case "CLK_NULL_RESERVE_ID":
		return ts.Handle(Opaque, "reserve_id_t")
	case "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__":
		return ts.ArrayOf(CharType, 0)
	case "HALF_MAX", "HALF_MIN", "HALF_EPSILON", "M_E_H", "M_LOG2E_H", "M_LOG10E_H", "M_LN2_H", "M_LN10_H", "M_PI_H",
		"M_PI_2_H", "M_PI_4_H", "M_1_PI_H", "M_2_PI_H", "M_2_SQRTPI_H", "M_SQRT2_H", "M_SQRT1_2_H":
		return HalfType
	case "HALF_DIG", "HALF_MANT_DIG", "HALF_MAX_10_EXP", "HALF_MAX_EXP", "HALF_MIN_10_EXP", "HALF_MIN_EXP", "HALF_RADIX",
		"DBL_RADIX", "FP_ILOGB0", "FP_ILOGBNAN", "ATOMIC_FLAG_INIT", "MAX_WORK_DIM",
		"CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED":
		return IntType
	}
	for _, prefix := range [...]string{"CLK_", "memory_order_", "memory_scope_"} {
		if strings.HasPrefix(name, prefix) {
			return IntType
		}
	}
	return nil
}

// namedType returns the number or vector type of a name such as "uint4", or nil.
func namedType(name string) *Type {
	switch name {
	case "size_t", "uintptr_t":
		return ULongType
	case "ptrdiff_t", "intptr_t":
		return LongType
	}
	elem, lanes := lex.SplitVector(name)
	for i, number := range numberNames {
		if number == elem && (lanes > 0 || elem == name) {
			return VectorOf(numberTypes[i], max(lanes, 1))
		}
	}
	return nil
}
