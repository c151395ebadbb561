package instrument

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/analysis/rounding"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// givenName is the name that a specialized parameter gets, by its index.
func givenName(param int) string { return "clbindgen_given_" + strconv.Itoa(param) }

// keepSensitiveUses makes each use of a specialized parameter that could change how floats are
// rounded read the argument still. It returns the values that can become constants elsewhere.
func (r *rewriter) keepSensitiveUses(k *Kernel, values []reading.Value) (specialized []reading.Value) {
	if len(values) == 0 || k.function.isRecursive { // A call would bring other values.
		return nil
	}
	params := make([]*syntax.Var, len(values))
	for i, v := range values {
		params[i] = k.Tree.Params[v.Param]
	}
	uses, ok := rounding.SensitiveUses(k.Tree, params)
	if !ok {
		return nil
	}
	for i, param := range params {
		own := slices.DeleteFunc(slices.Clone(uses), func(use *syntax.Name) bool { return use.Var != param })
		// The argument and the constant are two variables, and a change would reach only one.
		mayChange := k.function.assignments[param] > 0 || k.function.untracked[param]
		if param.Index < 0 || mayChange && len(own) > 0 {
			continue
		}
		specialized = append(specialized, values[i])
		for _, use := range own {
			r.rename(use.From, givenName(values[i].Param))
		}
	}
	return specialized
}

// specialize makes some of a kernel's parameters constants. Each gets another name, and a variable
// of its type takes its place, so that the kernel may still assign to it.
//
// With constant strides, a compiler can load four neighbours at once from the buffers that it
// knows to be aligned.
func (r *rewriter) specialize(k *Kernel, values []reading.Value, aligned []int) {
	for _, i := range aligned {
		if param := k.Tree.Params[i]; len(values) > 0 && param.Index >= 0 {
			r.startBlock(k.Tree.Body, fmt.Sprintf("__builtin_assume(((size_t)%s & 15) == 0);", r.spelling(param.Index)))
		}
	}
	for _, v := range values {
		param, argument := k.Tree.Params[v.Param], givenName(v.Param)
		r.replace(syntax.Span{From: param.Index, To: param.Index + 1}, argument)
		r.startBlock(k.Tree.Body, fmt.Sprintf("__typeof__(%s) %s = (__typeof__(%[1]s))%#[3]x;", argument, param.Name, v.Bits))
	}
}
