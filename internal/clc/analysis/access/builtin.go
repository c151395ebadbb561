package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// builtin evaluates a call of a function in OpenCL C's library.
func (m *machine) builtin(x *syntax.Call, args []operand) *value {
	f := builtin.Called(x)
	if v := m.memoryBuiltin(f, x, args); v != nil {
		return v
	}
	for _, arg := range args {
		if !f.Is(builtin.ImageQuery) {
			m.escape(arg.value, x.From, reasonPassed)
		}
	}
	if f.Is(builtin.WorkItemQuery | builtin.ImageQuery) {
		if v := m.query(x, args); v != nil {
			return v
		}
	} else if f.Is(builtin.Pure) {
		if v := m.numericBuiltin(f, x, args); v != nil {
			return v
		}
	}
	isData := false
	for _, arg := range args {
		isData = isData || arg.isData
	}
	// A comparison gives a mask, which is often zero whatever a buffer holds.
	return m.computed(x.T, fromOther, nil, isData && !f.Is(builtin.Comparison) && x.T.Kind != syntax.Integer)
}

// numericBuiltin evaluates a function of numbers or vectors. It returns nil for one of
// which nothing is known.
func (m *machine) numericBuiltin(f *builtin.Function, x *syntax.Call, args []operand) *value {
	for _, arg := range args {
		isAlike := arg.t.Kind == syntax.Vector && arg.t.Len == x.T.Len
		if !arg.t.IsNumber() && !isAlike {
			return m.reduceVectors(x, args)
		}
	}
	if !x.T.IsNumber() && x.T.Kind != syntax.Vector {
		return nil
	}
	name := builtin.Operation(x.Name)
	switch {
	case name == "select" && len(args) == 3:
		return m.selectLanes(x.T, args[0], args[1], args[2])
	case name == "__builtin_expect" && len(args) == 2:
		return m.convert(args[0], x.T, x.From)
	case f.Is(builtin.Conversion) && len(args) == 1:
		if f.Is(builtin.Saturates) {
			return m.byLane(x.T, m.saturate, args...)
		}
		return m.byLane(x.T, m.convertScalar, args...)
	case f.Is(builtin.Reinterpretation) && len(args) == 1 && args[0].t.Len == x.T.Len:
		return m.byLane(x.T, m.reinterpret, args...)
	case name == "abs" && len(args) == 1:
		return m.byLane(x.T, m.abs, args...)
	case f.Is(builtin.UsesFirstArgument) && len(args) > 0:
		return m.byLane(x.T, func(t *syntax.Type, x []operand) *value {
			v := m.computed(t, fromFloat, x[0].reads, x[0].isData)
			v.nonZero, v.hasNonZero = x[0].nonZero, x[0].hasNonZero && x[0].isData
			if (name == "pow" || name == "pown" || name == "powr") && len(x) == 2 { // Anything to the power of 0 is 1.
				v.reads = m.onlyIf(m.isFactor(x[1].value, x[1].t), v.reads)
			}
			return v
		}, args...)
	}
	if composite := compositeBuiltins[name]; composite.arity == len(args) && composite.eval != nil {
		return m.byLane(x.T, func(t *syntax.Type, x []operand) *value {
			converted := make([]operand, len(x))
			for i := range x {
				converted[i] = operand{m.convert(x[i], t, 0), t}
			}
			return composite.eval(m, t, converted)
		}, args...)
	}
	return nil
}

// compositeBuiltins holds the functions that are made of operators, by builtin.Operation.
// Their arguments are converted to the type of the result.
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
	name := builtin.Operation(x.Name)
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
