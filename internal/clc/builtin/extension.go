package builtin

import (
	"maps"
	"slices"
	"strings"
)

// extensionPrefixes are the beginnings of the names of functions that Khronos's extensions, vendors
// and compilers add, and that the table lacks.
var extensionPrefixes = strings.Fields(`_ amd_ arm_ img_ intel_ qcom_ viv_ popcnt
	bit_reverse bitfield_ clock_read_ dot_4x8packed_ dot_acc_sat async_work_group_copy_ get_sub_group_
	sub_group_ballot sub_group_clustered_ sub_group_elect sub_group_inverse_ballot sub_group_non_uniform_
	sub_group_rotate sub_group_broadcast_first`)

// extensionOperations end the names that cl_khr_work_group_uniform_arithmetic adds.
var extensionOperations = strings.Fields(`_mul _and _or _xor`)

// IsExtension reports whether name is known to be that of a function which only some devices have.
func IsExtension(name string) bool {
	if name == "vload" || name == "vstore" { // Some versions of clang have these for scalars.
		return true
	}
	isOperation := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return hasAnyPrefix(name, extensionPrefixes) || strings.HasPrefix(name, "work_group_") && slices.ContainsFunc(extensionOperations, isOperation)
}

// Names lists the functions in the table, in order.
func Names() []string { return slices.Sorted(maps.Keys(functions())) }
