package rounding

import (
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

func (r *reader) call(x *syntax.Call) *value {
	args := make([]*value, len(x.Args))
	for i, arg := range x.Args {
		args[i] = r.expression(arg)
	}
	if x.Func != nil {
		callee := r.function(x.Func)
		callee.runs.addControls(r.conditions...)
		for i, param := range x.Func.Params[:min(len(args), len(x.Func.Params))] {
			pass(args[i], r.variables[param].value, param.Type)
		}
		return callee.result
	}

	callee, result := builtin.Called(x), r.builtinResult(x, args)
	for i, arg := range x.Args {
		if arg.Type().Kind == syntax.Pointer && (callee == nil || callee.WritesThrough(i)) {
			r.store(variable{value: args[i]}, result, syntax.IntType)
		}
	}
	return result
}

// builtinResult returns what a function that the program does not define computes or stores.
func (r *reader) builtinResult(x *syntax.Call, args []*value) *value {
	switch callee, last := builtin.Called(x), len(args)-1; {
	case callee.Is(builtin.ImageRead):
		return r.source(varying)
	case callee.Is(builtin.VectorAccess) && last > 0:
		args[last].addControls(args[last-1])
		if callee.WritesThrough(last) {
			return args[0]
		}
		return r.derived(choice, args[last])
	case callee.Is(builtin.Conversion | builtin.Reinterpretation):
		return r.derived(choice, args...)
	case callee != nil && !isFloat(x.T):
		return r.integerFrom(args...)
	}
	switch builtin.Operation(x.Name) {
	case "fabs", "fmin", "fmax", "min", "max", "clamp", "floor", "ceil", "trunc", "round", "rint":
		return r.derived(choice, args...)
	case "mad", "fma":
		if len(args) == 3 {
			r.round(constant, args[:2]...)
			r.multiplyAdds = append(r.multiplyAdds, multiplyAdd{args[0], args[1], args[2]})
			return r.derived(sum, args...)
		}
	case "sqrt", "dot", "length":
		r.round(constant, args...)
		return r.productOf(product, args...)
	case "rsqrt", "exp", "exp2", "log", "log2", "sin", "cos":
	default: // It may start by adding to an argument.
		r.addends = append(r.addends, args...)
	}
	r.round(zero, args...)
	return r.productOf(formula, args...)
}
