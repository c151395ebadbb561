package access

import (
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// builtin evaluates a call of a function in OpenCL C's library.
func (m *machine) builtin(x *syntax.Call, args []operand) *value {
	if v := m.memoryBuiltin(x, args); v != nil {
		return v
	}
	for _, arg := range args {
		m.escape(arg.value, x.From, reasonPassed)
	}
	if strings.HasPrefix(x.Name, "get_") {
		if v := m.query(x, args); v != nil {
			return v
		}
	} else if v := m.numericBuiltin(x, args); v != nil {
		return v
	}
	isData := false
	for _, arg := range args {
		isData = isData || arg.isData
	}
	// These give masks, which no buffer's contents are taken for.
	isMask := strings.HasPrefix(x.Name, "is") || x.Name == "step" || x.Name == "smoothstep"
	return m.computed(x.T, fromOther, nil, isData && !isMask && x.T.Kind != syntax.Integer)
}

// numericBuiltin evaluates a function of numbers or vectors. It returns nil for one of
// which nothing is known.
func (m *machine) numericBuiltin(x *syntax.Call, args []operand) *value {
	for _, arg := range args {
		isAlike := arg.t.Kind == syntax.Vector && arg.t.Len == x.T.Len
		if !arg.t.IsNumber() && !isAlike {
			return m.reduceVectors(x, args)
		}
	}
	if !x.T.IsNumber() && x.T.Kind != syntax.Vector {
		return nil
	}
	name := strings.TrimPrefix(strings.TrimPrefix(x.Name, "native_"), "half_")
	switch {
	case name == "select" && len(args) == 3:
		return m.selectLanes(x.T, args[0], args[1], args[2])
	case name == "__builtin_expect" && len(args) == 2:
		return m.convert(args[0], x.T, x.From)
	case strings.HasPrefix(name, "convert_") && len(args) == 1:
		if strings.Contains(name, "_sat") {
			return m.byLane(x.T, m.saturate, args...)
		}
		return m.byLane(x.T, m.convertScalar, args...)
	case strings.HasPrefix(name, "as_") && len(args) == 1 && args[0].t.Len == x.T.Len:
		return m.byLane(x.T, m.reinterpret, args...)
	case name == "abs" && len(args) == 1:
		return m.byLane(x.T, m.abs, args...)
	case slices.Contains(keepsFirstArgument, name) && len(args) > 0:
		return m.byLane(x.T, func(t *syntax.Type, x []operand) *value {
			v := m.computed(t, fromFloat, x[0].reads, x[0].isData)
			v.nonZero, v.hasNonZero = x[0].nonZero, x[0].hasNonZero && x[0].isData
			if strings.HasPrefix(name, "pow") && len(x) == 2 { // Anything to the power of 0 is 1.
				v.reads = m.onlyIf(m.isFactor(x[1].value, x[1].t), v.reads)
			}
			return v
		}, args...)
	}
	if f := compositeBuiltins[name]; f.arity == len(args) && f.eval != nil {
		return m.byLane(x.T, func(t *syntax.Type, x []operand) *value {
			converted := make([]operand, len(x))
			for i := range x {
				converted[i] = operand{m.convert(x[i], t, 0), t}
			}
			return f.eval(m, t, converted)
		}, args...)
	}
	return nil
}

// keepsFirstArgument holds functions of floats whose result surely depends on their first
// argument, after any prefix "native_" or "half_".
var keepsFirstArgument = strings.Fields(`acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh cospi
degrees erf erfc exp exp2 exp10 expm1 fabs floor hypot lgamma log log2 log10 log1p pow pown powr
radians recip rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc`)

// compositeBuiltins holds the functions that are made of operators. Their arguments are
// converted to the type of the result.
var compositeBuiltins = map[string]struct {
	arity int
	eval  scalarFunction
}{
	"min":    {2, operatorOf(bounds.Min)},
	"fmin":   {2, operatorOf(bounds.Min)},
	"max":    {2, operatorOf(bounds.Max)},
	"fmax":   {2, operatorOf(bounds.Max)},
	"divide": {2, operatorOf(bounds.Div)},
	"clamp":  {3, (*machine).clamp},
	"mul24":  {2, (*machine).mul24},
	"mad24":  {3, plusThird((*machine).mul24)},
	"mad":    {3, plusThird(operatorOf(bounds.Mul))},
	"fma":    {3, plusThird(operatorOf(bounds.Mul))},
}

type scalarFunction = func(m *machine, t *syntax.Type, x []operand) *value

func operatorOf(op bounds.Op) scalarFunction {
	return func(m *machine, t *syntax.Type, x []operand) *value { return m.arithmetic(op, t, x[0], x[1]) }
}

func plusThird(product scalarFunction) scalarFunction {
	return func(m *machine, t *syntax.Type, x []operand) *value {
		return m.arithmetic(bounds.Add, t, operand{product(m, t, x), t}, x[2])
	}
}

func (m *machine) clamp(t *syntax.Type, x []operand) *value {
	v := m.arithmetic(bounds.Min, t, operand{m.arithmetic(bounds.Max, t, x[0], x[1]), t}, x[2])
	if integer, ok := integerType(t); ok && !x[1].isData && !x[2].isData { // Equal limits discard the value.
		v.reads = m.onlyIf(m.Not(m.Binary(bounds.Equal, integer, x[1].node, x[2].node)), v.reads)
	}
	return v
}

func (m *machine) mul24(t *syntax.Type, x []operand) *value {
	var factors [2]operand
	for i := range factors {
		factor := *x[i].value
		if integer, ok := integerType(t); ok {
			factor.node = m.Unary(bounds.Int24, integer, factor.node)
		}
		factors[i] = operand{&factor, t}
	}
	return m.arithmetic(bounds.Mul, t, factors[0], factors[1])
}

func (m *machine) abs(t *syntax.Type, x []operand) *value {
	v := m.computed(t, fromOther, x[0].reads, x[0].isData)
	to, toInteger := integerType(t)
	if from, ok := integerType(x[0].t); ok && toInteger {
		n := x[0].node
		negative := m.Binary(bounds.Less, from, n, bounds.Zero)
		v.node = m.Unary(bounds.Convert, to, m.Select(bounds.Uint64, negative, m.Binary(bounds.Sub, bounds.Uint64, bounds.Zero, n), n))
	}
	return v
}

// saturate converts a scalar as convert_int_sat and its relatives do.
func (m *machine) saturate(t *syntax.Type, x []operand) *value {
	to, toInteger := integerType(t)
	from, fromInteger := integerType(x[0].t)
	v := m.convertScalar(t, x)
	if toInteger && fromInteger && from != to {
		least, greatest := to.Limits()
		v.node = x[0].node
		if from.Signed() {
			v.node = m.Binary(bounds.Max, bounds.Int64, v.node, m.Const(least))
		}
		if _, fromGreatest := from.Limits(); fromGreatest > greatest || from == bounds.Uint64 {
			v.node = m.Binary(bounds.Min, from, v.node, m.Const(greatest))
		}
	}
	return v
}

// reinterpret keeps the bits of a scalar, as as_int and its relatives do.
func (m *machine) reinterpret(t *syntax.Type, x []operand) *value {
	if t.Kind == syntax.Integer && x[0].t.Kind == syntax.Integer && t.Size == x[0].t.Size {
		return m.convertScalar(t, x)
	}
	return m.computed(t, fromFloat, x[0].reads, x[0].isData)
}

// reduceVectors evaluates a function that makes a scalar of vectors. It returns nil for
// one of which nothing is known.
func (m *machine) reduceVectors(x *syntax.Call, args []operand) *value {
	name := strings.TrimPrefix(x.Name, "fast_")
	if name == "length" && len(args) == 1 {
		args, name = []operand{args[0], args[0]}, "dot"
	}
	if name != "dot" || len(args) != 2 || args[0].t.Kind != syntax.Vector || !sameType(args[0].t, args[1].t) {
		return nil
	}
	products := m.binary('*', args[0].t, args[0], args[1], x.From)
	reads := products.reads
	for _, lane := range products.lanes {
		reads = m.union(reads, lane.reads)
	}
	return m.computed(x.T, fromFloat, reads, products.isData)
}
