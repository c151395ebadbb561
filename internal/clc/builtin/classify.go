package builtin

import (
	"slices"
	"strings"
)

// Class says what a name may stand for on some device, whose extensions may have functions
// that the table lacks.
type Class uint8

// The classes of names.
const (
	// Unknown is a name of which nothing can be said.
	Unknown Class = iota
	// PerItem is a function that does the same for a work-item of any id, in a group of
	// any size.
	PerItem
	// InvolvesGroup is a function that may depend on the work-item's ids or group, or that
	// could do anything.
	InvolvesGroup
)

const perItemTraits = Pure | SecondResult | Fence | Atomic | VectorAccess | Prefetch | Prints |
	ImageRead | ImageWrite | ImageQuery

// These are the beginnings of names in the families that extensions and compilers add to.
var (
	perItemPrefixes = strings.Fields(`native_ half_ convert_ as_ vload vstore atomic_ atom_
		read_image write_image get_image_`)
	intrinsicPrefixes = strings.Fields(`__builtin_ __nvvm __sync`)
)

// Classify returns the class of a name. One that is not in the table is judged by the family
// that it resembles: intel_sub_group_shuffle involves the group, and native_tanh is per item.
//
// The set of Unknown names must never change. It decides some text of a program's snapshot,
// and a stored binary is used only if the hash of that text matches.
func Classify(name string) Class {
	f := Lookup(name)
	if f.Is(unclassified) {
		f = nil
	}
	switch {
	case f.Is(WorkItemQuery | Collective), name == "to_local", name == "enqueue_kernel":
		return InvolvesGroup
	case strings.Contains(name, "sub_group"), strings.Contains(name, "work_group_"):
		return InvolvesGroup
	case f.Is(perItemTraits), hasAnyPrefix(name, perItemPrefixes):
		return PerItem
	case name == "__builtin_offsetof", name == "__builtin_astype": // operators that look like calls
		return PerItem
	case hasAnyPrefix(name, intrinsicPrefixes):
		return InvolvesGroup
	}
	return Unknown
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
