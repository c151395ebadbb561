package bind

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// Inferred is a work size that only -infer proves.
type Inferred struct {
	// Size has an expression for each dimension, and Requires lists the conditions
	// under which those give the numbers that the kernel computes.
	Size, Requires *launchexpr.List
	// Pos is the place of the kernel's guard.
	Pos clc.Pos
}

// inferWorkSize applies -infer to a kernel that has no work size without it. A
// size that does not suit //clbindgen:group is no fault: the caller gives one.
func (b *binder) inferWorkSize(k *Kernel) {
	found, err := b.program.Analysis.Infer(k.Kernel)
	if err != nil {
		return
	}
	dims := len(found.Size)
	if k.group != nil && k.group.Len() != dims {
		return
	}
	size, sizeErr := launchexpr.Parse(strings.Join(found.Size, ", "))
	requires, requiresErr := launchexpr.Parse(strings.Join(found.Requires, ", "))
	if sizeErr != nil || requiresErr != nil { // A name in C may have a character that Go forbids.
		return
	}
	k.Inferred = &Inferred{Size: size, Requires: requires, Pos: found.Pos}
	k.size = workSize{dims: dims, maxID: found.MaxID, maxGroupID: found.MaxGroupID, strided: found.Strided}
}
