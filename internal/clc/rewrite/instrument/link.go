package instrument

import (
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// linkedSuffix is the Checks.Suffix of a linked program.
const linkedSuffix = "_clbindgen_checked"

// keepForObjects renames a kernel that gets more parameters, and returns one with the name and
// the parameters that the user wrote, for a linked object to call. Like the object's own code,
// that has no checks.
func (r *rewriter) keepForObjects(f *function) string {
	r.out.Suffix = linkedSuffix
	for _, declared := range r.headersNamed(f.Name) {
		r.rename(declared.NameIndex, f.Name+linkedSuffix)
	}
	if f.declaresStatic {
		// A copy would not share the variables. If an object calls it, the link fails, and the
		// user's own text runs.
		return ""
	}
	params := r.original(syntax.Span{From: f.paramsStart, To: f.paramsEnd + 1})
	return fmt.Sprintf(" __kernel %s %s", r.declareAsResult(f, f.Name, params), r.unchanged(f.Body))
}
