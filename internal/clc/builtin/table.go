package builtin

import (
	"strings"
	"sync"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// table holds functions by name.
type table map[string]*Function

var functions = sync.OnceValue(func() table {
	t := make(table, 1200)
	t.addWorkItemFunctions()
	t.addGroupFunctions()
	t.addMathFunctions()
	t.addRelationalFunctions()
	t.addIntegerFunctions()
	t.addConversions()
	t.addVectorAccesses()
	t.addAtomics()
	t.addMemoryFunctions()
	t.addImageFunctions()
	t.addPipeFunctions()
	t.addEnqueueFunctions()
	t.add(Prints, always(syntax.IntType), `printf`)
	t.add(Pure, always(syntax.LongType), `__builtin_expect`)
	t.add(Assumes|unclassified, always(syntax.VoidType), `__builtin_assume __builtin_unreachable`)
	return t
})

// add enters functions that access no memory through their arguments. White space
// separates the names.
func (t table) add(traits Trait, result resultRule, names string) {
	t.addLike(Function{traits: traits, result: result}, names)
}

// addLike enters functions that f describes.
func (t table) addLike(f Function, names string) {
	for name := range strings.FieldsSeq(names) {
		t[name] = &f
	}
}

func (t table) addWorkItemFunctions() {
	size := always(syntax.ULongType)
	t.add(WorkItemQuery|IDQuery, size, `get_global_id get_group_id get_local_id`)
	t.add(WorkItemQuery|SizeQuery, size, `get_global_size get_num_groups get_local_size get_enqueued_local_size`)
	t.add(WorkItemQuery, size, `get_global_offset get_global_linear_id get_local_linear_id`)
	t.add(WorkItemQuery, always(syntax.UIntType), `get_work_dim get_sub_group_size get_max_sub_group_size
		get_num_sub_groups get_enqueued_num_sub_groups get_sub_group_id get_sub_group_local_id`)
}

func (t table) addGroupFunctions() {
	t.add(Collective|Fence, always(syntax.VoidType), `barrier work_group_barrier sub_group_barrier`)
	t.add(Collective, always(syntax.IntType), `work_group_all work_group_any sub_group_all sub_group_any`)
	t.add(Collective, generic(wideNumbers, 1), `work_group_broadcast
		work_group_reduce_add work_group_reduce_min work_group_reduce_max
		work_group_scan_exclusive_add work_group_scan_exclusive_min work_group_scan_exclusive_max
		work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max`)
	t.add(Collective, subGroupResult, `sub_group_broadcast
		sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max
		sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max
		sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max`)
	t.add(Collective, generic(anyNumber, 1), `sub_group_shuffle sub_group_shuffle_xor
		sub_group_shuffle_up sub_group_shuffle_down`)
}

func (t table) addMathFunctions() {
	t.add(Pure|UsesFirstArgument, generic(anyFloat, 1), `acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi
		degrees erf erfc exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p pown radians rint round rsqrt
		sin sinh sinpi sqrt tan tanh tanpi tgamma trunc`)
	t.add(Pure|UsesFirstArgument, generic(anyFloat, 2), `atan2 hypot pow powr`)
	t.add(Pure|UsesFirstArgument, generic(onlyFloat, 1), `half_cos half_exp half_exp2 half_exp10 half_log half_log2
		half_log10 half_recip half_rsqrt half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10
		native_log native_log2 native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan`)
	t.add(Pure|UsesFirstArgument, generic(onlyFloat, 2), `half_powr native_powr`)

	t.add(Pure, generic(anyFloat, 1), `acospi asinpi atanpi ldexp logb rootn sign normalize`)
	t.add(Pure, generic(anyFloat, 2), `atan2pi copysign fdim fmax fmin fmod maxmag minmag nextafter remainder cross`)
	t.add(Pure, generic(anyFloat, 3), `fma mad mix`)
	t.add(Pure, generic(onlyFloat, 1), `fast_normalize`)
	t.add(Pure, generic(onlyFloat, 2), `half_divide native_divide`)
	t.add(Pure, derived(anyFloat, 1, (*syntax.Type).Lane), `length`)
	t.add(Pure, derived(anyFloat, 2, (*syntax.Type).Lane), `dot distance`)
	t.add(Pure, always(syntax.FloatType), `fast_length fast_distance`)
	t.add(Pure, byLane(anyFloat, 1, func(*syntax.Type) *syntax.Type { return syntax.IntType }), `ilogb`)
	t.add(Pure, byLane(anyInteger, 1, func(lane *syntax.Type) *syntax.Type { return syntax.FloatOf(lane.Size) }), `nan`)

	t.addLike(Function{traits: SecondResult, result: generic(anyFloat, 1), writes: argument(1)},
		`fract frexp lgamma_r modf sincos`)
	t.addLike(Function{traits: SecondResult, result: generic(anyFloat, 2), writes: argument(2)}, `remquo`)
}

func (t table) addRelationalFunctions() {
	t.add(Pure|Comparison, derived(anyFloat, 1, syntax.TruthType), `isfinite isinf isnan isnormal signbit`)
	t.add(Pure|Comparison, derived(anyFloat, 2, syntax.TruthType), `isequal isnotequal isgreater isgreaterequal
		isless islessequal islessgreater isordered isunordered`)
	t.add(Pure|Comparison, generic(anyFloat, 2), `step`)
	t.add(Pure|Comparison, generic(anyFloat, 3), `smoothstep`)
	t.add(Pure|Comparison, always(syntax.IntType), `any all`)
	t.add(Pure, generic(anyNumber, 3), `bitselect`)
	t.add(Pure, selectResult, `select`)
	t.add(Pure, shuffleResult, `shuffle shuffle2`)
}

func (t table) addIntegerFunctions() {
	unsigned := func(lane *syntax.Type) *syntax.Type { return syntax.IntegerOf(lane.Size, false) }
	twiceAsWide := func(lane *syntax.Type) *syntax.Type { return syntax.IntegerOf(2*lane.Size, lane.Signed) }
	t.add(Pure, byLane(anyInteger, 1, unsigned), `abs`)
	t.add(Pure, byLane(anyInteger, 2, unsigned), `abs_diff`)
	t.add(Pure, byLane(anyInteger, 1, twiceAsWide), `upsample`)
	t.add(Pure, generic(anyInteger, 1), `clz ctz popcount`)
	t.add(Pure, generic(anyInteger, 2), `add_sat sub_sat hadd rhadd mul_hi rotate`)
	t.add(Pure, generic(anyInteger, 3), `mad_hi mad_sat`)
	t.add(Pure, generic(int32s, 2), `mul24`)
	t.add(Pure, generic(int32s, 3), `mad24`)
	t.add(Pure, generic(anyNumber, 2), `min max`)
	t.add(Pure, generic(anyNumber, 3), `clamp`)
}

func (t table) addAtomics() {
	object, expected := argument(0), argument(1)
	void, boolean := always(syntax.VoidType), always(syntax.BoolType)
	t.addLike(Function{traits: Atomic, result: pointeeResult, reads: object}, `atomic_load atomic_load_explicit`)
	t.addLike(Function{traits: Atomic, result: void, writes: object}, `atomic_init
		atomic_store atomic_store_explicit atomic_flag_clear atomic_flag_clear_explicit`)
	t.addLike(Function{traits: Atomic, result: pointeeResult, reads: object, writes: object}, `
		atomic_add atomic_sub atomic_xchg atomic_inc atomic_dec atomic_cmpxchg atomic_min atomic_max
		atomic_and atomic_or atomic_xor atom_add atom_sub atom_xchg atom_inc atom_dec atom_cmpxchg atom_min atom_max
		atom_and atom_or atom_xor atomic_exchange atomic_exchange_explicit
		atomic_fetch_add atomic_fetch_add_explicit atomic_fetch_sub atomic_fetch_sub_explicit
		atomic_fetch_or atomic_fetch_or_explicit atomic_fetch_xor atomic_fetch_xor_explicit
		atomic_fetch_and atomic_fetch_and_explicit atomic_fetch_min atomic_fetch_min_explicit
		atomic_fetch_max atomic_fetch_max_explicit`)
	t.addLike(Function{traits: Atomic, result: boolean, reads: object, writes: object}, `
		atomic_flag_test_and_set atomic_flag_test_and_set_explicit`)
	t.addLike(Function{traits: Atomic, result: boolean, reads: object | expected, writes: object | expected}, `
		atomic_compare_exchange_strong atomic_compare_exchange_strong_explicit
		atomic_compare_exchange_weak atomic_compare_exchange_weak_explicit`)
	t.add(Pure|unclassified, generic(anyNumber, 1), `ATOMIC_VAR_INIT`)
}

func (t table) addMemoryFunctions() {
	void := always(syntax.VoidType)
	t.add(Fence, void, `mem_fence read_mem_fence write_mem_fence atomic_work_item_fence`)
	t.addLike(Function{traits: Collective | AsyncCopy, result: opaque("event_t"), writes: argument(0), reads: argument(1)},
		`async_work_group_copy async_work_group_strided_copy`)
	t.add(Collective, void, `wait_group_events`)
	t.add(Prefetch, void, `prefetch`)
	t.add(Pure|unclassified, always(syntax.UIntType), `get_fence`)
	t.add(Pure, pointerInto(syntax.Global), `to_global`)
	t.add(Pure, pointerInto(syntax.Local), `to_local`)
	t.add(Pure, pointerInto(syntax.Private), `to_private`)
}

func (t table) addImageFunctions() {
	int2, int4 := syntax.VectorOf(syntax.IntType, 2), syntax.VectorOf(syntax.IntType, 4)
	t.add(ImageRead, byImage("depth", syntax.FloatType, syntax.VectorOf(syntax.FloatType, 4)), `read_imagef`)
	t.add(ImageRead, always(int4), `read_imagei`)
	t.add(ImageRead, always(syntax.VectorOf(syntax.UIntType, 4)), `read_imageui`)
	t.add(ImageRead, always(syntax.VectorOf(syntax.HalfType, 4)), `read_imageh`)
	t.add(ImageWrite, always(syntax.VoidType), `write_imagef write_imagei write_imageui write_imageh`)
	t.add(ImageQuery, always(syntax.IntType), `get_image_width get_image_height get_image_depth
		get_image_channel_data_type get_image_channel_order get_image_num_samples get_image_num_mip_levels`)
	t.add(ImageQuery, always(syntax.ULongType), `get_image_array_size`)
	t.add(ImageQuery, byImage("3d", int4, int2), `get_image_dim`)
}

func (t table) addPipeFunctions() {
	void, reservation := always(syntax.VoidType), opaque("reserve_id_t")
	t.add(Pipe, always(syntax.IntType), `read_pipe write_pipe`)
	t.add(Pipe, always(syntax.UIntType), `get_pipe_num_packets get_pipe_max_packets`)
	t.add(Pipe, always(syntax.BoolType), `is_valid_reserve_id`)
	t.add(Pipe, reservation, `reserve_read_pipe reserve_write_pipe`)
	t.add(Pipe, void, `commit_read_pipe commit_write_pipe`)
	t.add(Pipe|Collective, reservation, `work_group_reserve_read_pipe work_group_reserve_write_pipe
		sub_group_reserve_read_pipe sub_group_reserve_write_pipe`)
	t.add(Pipe|Collective, void, `work_group_commit_read_pipe work_group_commit_write_pipe
		sub_group_commit_read_pipe sub_group_commit_write_pipe`)
}

func (t table) addEnqueueFunctions() {
	t.add(DeviceEnqueue, always(syntax.IntType), `enqueue_kernel enqueue_marker`)
	t.add(DeviceEnqueue, always(syntax.UIntType), `get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple
		get_kernel_sub_group_count_for_ndrange get_kernel_max_sub_group_size_for_ndrange`)
	t.add(DeviceEnqueue, always(syntax.BoolType), `is_valid_event`)
	t.add(DeviceEnqueue, always(syntax.VoidType), `retain_event release_event set_user_event_status
		capture_event_profiling_info`)
	t.add(DeviceEnqueue, opaque("queue_t"), `get_default_queue`)
	t.add(DeviceEnqueue, opaque("clk_event_t"), `create_user_event`)
	t.add(DeviceEnqueue, opaque("ndrange_t"), `ndrange_1D ndrange_2D ndrange_3D`)
}
