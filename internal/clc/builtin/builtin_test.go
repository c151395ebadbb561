package builtin

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesThatSpellATypeOrAMode(t *testing.T) {
	for name := range strings.FieldsSeq(`as_size_t as_half16 convert_uchar3_sat_rtz convert_double_rtp vload_half vstorea_half8_rte`) {
		assert.NotNil(t, Lookup(name), name)
	}
	for name := range strings.FieldsSeq(`as_bool convert_int5 convert_float_sat convert_int_rte_sat vload vloada4 vload_half_rte vstore4_rte`) {
		assert.Nil(t, Lookup(name), name)
	}
}

func TestShapesOfVectorAccesses(t *testing.T) {
	for name, want := range map[string][2]int{
		"vload16": {16, 16}, "vstore3": {3, 3}, "vload_half": {1, 1}, "vstore_half3_rtz": {3, 3},
		"vloada_half3": {3, 4}, "vstorea_half3": {3, 4}, "vstorea_half3_rte": {3, 4}, "vstorea_half8": {8, 8},
	} {
		f := Lookup(name)
		assert.Equal(t, want, [2]int{f.Lanes, f.Stride}, name)
	}
}

func TestTraitsAgreeWithEachOther(t *testing.T) {
	for name, f := range functions() {
		assert.NotZero(t, f.traits&^unclassified, "%s has no trait", name)
		assert.Equal(t, f.Is(SecondResult|Atomic|VectorAccess|AsyncCopy), f.reads|f.writes != 0,
			"%s must name the arguments that it reads or writes through, if it has any", name)
		if f.Is(UsesFirstArgument | Comparison | Conversion | Saturates | Reinterpretation) {
			assert.True(t, f.Is(Pure), name)
		}
		if f.Is(IDQuery | SizeQuery) {
			assert.True(t, f.Is(WorkItemQuery), name)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, names := range map[Class]string{
		PerItem: `sin sincos vload4 atomic_add mem_fence prefetch printf to_global get_image_dim __builtin_expect
			__builtin_offsetof __builtin_astype native_x half_x convert_x as_x vloadx vstorex atomic_x atom_x
			read_imagex write_imagex get_image_x`,
		InvolvesGroup: `get_global_id get_work_dim barrier wait_group_events async_work_group_copy to_local enqueue_kernel
			get_kernel_work_group_size intel_sub_group_shuffle half_sub_group __builtin_x __nvvm_x __sync_x`,
		Unknown: `blur get_x atom work_group get_fence ATOMIC_VAR_INIT read_pipe enqueue_marker ndrange_1D`,
	} {
		for name := range strings.FieldsSeq(names) {
			assert.Equal(t, want, Classify(name), name)
		}
	}
}

// A stored binary stops matching its source if a name that the source uses changes between
// Unknown and another class.
func TestClassifiedNamesNeverChange(t *testing.T) {
	var names []string
	for name, f := range functions() {
		if !f.Is(unclassified) && Classify(name) != Unknown {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	digest := sha256.Sum256([]byte(strings.Join(names, " ")))
	require.Equal(t, "2a171a86a63e515d", fmt.Sprintf("%x", digest[:8]),
		"give a new function the trait unclassified, and do not change this digest")
}
