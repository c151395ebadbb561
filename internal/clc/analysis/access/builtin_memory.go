package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// memoryBuiltin evaluates a call of a library function that reads or writes memory. It
// returns nil for any other.
func (m *machine) memoryBuiltin(f *builtin.Function, x *syntax.Call, args []operand) *value {
	m.noteAlignmentOfArguments(f, x, args)
	isPointer := func(i int) bool { return i < len(args) && args[i].t.Kind == syntax.Pointer }
	switch last := len(args) - 1; {
	case f.Is(builtin.Prefetch | builtin.Prints):
	case f.Is(builtin.VectorAccess) && f.ReadsThrough(1) && len(args) == 2 && isPointer(1):
		p, e := m.vectorAddress(f, args[0], args[1])
		m.doubtPadding(f, p, x.From)
		return m.read(p, x.T, e, x.From)
	case f.Is(builtin.VectorAccess) && f.WritesThrough(2) && len(args) == 3 && isPointer(2):
		p, e := m.vectorAddress(f, args[1], args[2])
		m.write(p, args[0].value, e, x.From)
		m.doubtPadding(f, p, x.From)
	case f.Is(builtin.Atomic) && isPointer(0):
		return m.atomic(f, x, args)
	case f.Is(builtin.AsyncCopy) && len(args) == 4 && isPointer(0) && isPointer(1):
		m.asyncCopy(x, args, bounds.One)
	case f.Is(builtin.AsyncCopy) && len(args) == 5 && isPointer(0) && isPointer(1): // with a stride
		m.asyncCopy(x, args, m.integerOf(args[3]))
	case f.Is(builtin.ImageWrite) && len(args) == 3 && args[0].t.Kind == syntax.Image:
		m.writeImage(x, args[0], args[1], args[2].value)
	case f.Is(builtin.ImageRead) && last > 0 && args[0].t.Kind == syntax.Image:
		return m.readImage(x, args)
	case f.Is(builtin.SecondResult) && last > 0 && isPointer(last):
		m.write(args[last].value, &value{}, extentOf(args[last].t.Elem), x.From)
	default:
		return nil
	}
	return m.unknown(x.T, fromFloat)
}

// doubtPadding puts what p points into in doubt, if only a build with checks is sure that f keeps to its lanes.
func (m *machine) doubtPadding(f *builtin.Function, p *value, index int) {
	if f.MayTouchPadding() {
		m.eachTarget(p, func(param int) { m.doubt(param, index, reasonPadding) })
	}
}

// vectorAddress returns where a function such as vload4 or vstorea_half3_rte reads or writes.
func (m *machine) vectorAddress(f *builtin.Function, offset, p operand) (*value, extent) {
	count := m.Binary(bounds.Mul, bounds.Uint64, m.integerOf(offset), m.Const(int64(f.Stride)))
	return m.advance(p.value, count, p.t.Elem), extent{size: f.Lanes * p.t.Elem.Size}
}

func (m *machine) atomic(f *builtin.Function, x *syntax.Call, args []operand) *value {
	p, e := args[0].value, extent{size: args[0].t.Elem.Size}
	for _, arg := range args[1:] {
		m.escape(arg.value, x.From, reasonPassed)
	}
	if !f.WritesThrough(0) {
		return m.read(p, x.T, e, x.From)
	}
	if f.ReadsThrough(0) {
		m.noteUpdate(p, e, x.From)
	}
	stored := &value{}
	switch builtin.Operation(x.Name) { // With these, what is stored depends on the operand.
	case "add", "sub", "xor", "min", "max", "xchg", "exchange", "store", "init":
		stored = args[min(1, len(args)-1)].value
	}
	m.write(p, &value{reads: stored.reads}, e, x.From)
	return m.unknown(x.T, fromMemory)
}

// asyncCopy treats a copy as a loop over its elements. The stride is that in global memory.
func (m *machine) asyncCopy(x *syntax.Call, args []operand, stride bounds.Ref) {
	count := m.integerOf(args[2])
	// A negative count is a huge one.
	element := m.iterations(m.Binary(bounds.Provided, bounds.Int64, m.notBelow(count, bounds.Zero), count))
	m.loops = append(m.loops, bounds.Loop{Iteration: element, Repeats: bounds.True})
	at := func(p operand) *value {
		if p.t.Space == syntax.Local {
			return m.advance(p.value, element, p.t.Elem)
		}
		return m.advance(p.value, m.Binary(bounds.Mul, bounds.Uint64, element, stride), p.t.Elem)
	}
	before, elem := m.path, args[1].t.Elem
	m.path = m.extend(before, m.Binary(bounds.Less, bounds.Uint64, element, count))
	m.write(at(args[0]), m.read(at(args[1]), elem, extentOf(elem), x.From), extentOf(args[0].t.Elem), x.From)
	m.path = before
}
