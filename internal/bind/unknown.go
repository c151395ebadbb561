package bind

import (
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// maxUnknownCalls limits those that are named for one program, since each takes a pass over all the names.
const maxUnknownCalls = 20

// checkUnknownCalls names the functions that p's kernels call and that nothing declares. Such a call
// stops a work size from being proved, so a slip of the finger would change a function's signature.
//
// A name that is nearly a known one is a fault. Any other gets a note, since a device may have
// it as a built-in function, or a macro may come from rt.Program.With.
func (b *binder) checkUnknownCalls() {
	p := b.program
	if p.ByName { // It has no functions, and the device's compiler names such a call.
		return
	}
	kernels := make([]*clc.Kernel, len(p.Kernels))
	for i, k := range p.Kernels {
		kernels[i] = k.Kernel
	}
	calls := p.Analysis.UnknownCalls(kernels)
	if len(calls) == 0 {
		return
	}
	known := p.Analysis.CallableNames()
	for _, call := range calls[:min(len(calls), maxUnknownCalls)] {
		if meant := misspelt(call.Name, known); meant != "" {
			b.faults.At(call.Pos, "unknown function %s; did you mean %s? If the device has it, say so with -D%[1]s=%[1]s", call.Name, meant)
			continue
		}
		p.Notes = append(p.Notes, fmt.Sprintf("%s: unknown function %s, so the program builds only on a device that has it%s",
			call.Pos, call.Name, suggest.Hint(call.Name, known)))
	}
}

// misspelt returns the known name that name is surely a slip for, or "".
func misspelt(name string, known []string) string {
	const longName = 10
	edits := 1
	if len(name) >= longName {
		edits = 2
	}
	meant := suggest.Nearest(name, known, edits)
	isInCapitals := func(name string) bool { return name == strings.ToUpper(name) }
	if isInCapitals(name) && !isInCapitals(meant) { // CONVERT_FLOAT4 is a macro that has yet to be defined.
		return ""
	}
	return meant
}
