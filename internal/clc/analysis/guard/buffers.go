package guard

import (
	"maps"
	"slices"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// bufferUses checks that the iterations of a grid-stride loop keep to their own
// elements of each buffer that they write. If they did not, the kernel could be
// right for only some work sizes, as "sums[i % 256] += x[i]" is for 256.
type bufferUses struct {
	*prover
	loop *strideLoop
	// written holds the buffers that the loop writes to.
	written map[*syntax.Var]bool
	// changed holds the variables that the loop may change, and definitions the
	// values of those that it declares and never changes.
	changed     map[*syntax.Var]bool
	definitions map[*syntax.Var]polynomial
	// count is the variable that the index is always below, or 0.
	count atom
}

func (p *prover) newBufferUses(loop *strideLoop) *bufferUses {
	b := &bufferUses{
		prover: p, loop: loop,
		written: map[*syntax.Var]bool{}, changed: map[*syntax.Var]bool{}, definitions: map[*syntax.Var]polynomial{},
	}
	for _, s := range loop.statements {
		syntax.Walk(s, func(n syntax.Node) bool {
			if target, _ := syntax.ExposedObject(n); target != nil {
				b.changed[syntax.RootVariable(target)] = true
			}
			return true
		})
	}
	if !loop.test.orEqual {
		b.count = b.polynomial(loop.test.greater).onlyAtom()
	}
	return b
}

// access is a use of one element of a buffer, as in a[i] or vload4(i, a).
type access struct {
	buffer *syntax.Name
	index  syntax.Expr
	// unit is how many elements each step of the index passes: 4 for vload4. It is 0 for a subscript.
	unit int
}

// asAccess returns the access that n is, if it goes directly through a variable.
func (p *prover) asAccess(n syntax.Node) (access, bool) {
	var a access
	var pointer syntax.Expr
	switch n := n.(type) {
	case *syntax.Index:
		pointer, a.index = n.X, n.I
	case *syntax.Call:
		f, last := builtin.Called(n), len(n.Args)-1
		if !f.Is(builtin.VectorAccess) || last < 1 {
			return a, false
		}
		pointer, a.index = n.Args[last], n.Args[last-1]
		a.unit = f.Stride
	default:
		return a, false
	}
	a.buffer, _ = syntax.Unparen(pointer).(*syntax.Name)
	return a, a.buffer != nil && isPointer(a.buffer)
}

// noteWrite records a write to an object that is not private, or a call of vstore.
func (b *bufferUses) noteWrite(n syntax.Node) {
	if x, ok := n.(syntax.Expr); ok {
		n = syntax.WholeObject(x)
	}
	a, ok := b.asAccess(n)
	isParam := ok && b.kernel.declared.NameIndex < a.buffer.Var.Index && a.buffer.Var.Index < b.kernel.Body.From
	if !isParam {
		b.fail(n.Tokens().From, "this may write to memory that other iterations use")
	}
	b.written[a.buffer.Var] = true
}

// slot is the elements of a buffer that one iteration uses: those at the
// polynomial's value, plus a constant from low to high.
type slot struct {
	unit      int
	place     polynomial
	low, high int64
}

// check fails if the kernel uses a written buffer other than in an iteration's own slot.
func (b *bufferUses) check() {
	slots := map[*syntax.Var]*slot{}
	checked := map[*syntax.Name]bool{}
	syntax.Walk(b.kernel.Body, func(n syntax.Node) bool {
		inLoop := b.loop.work.From <= n.Tokens().From && n.Tokens().To <= b.loop.work.To
		if a, ok := b.asAccess(n); ok && inLoop && b.written[a.buffer.Var] {
			checked[a.buffer] = b.widen(slots, a)
		}
		switch n := n.(type) {
		case *syntax.AddressOf: // The pointer could be moved on to any element.
			if a, ok := b.asAccess(syntax.WholeObject(n.X)); ok && b.written[a.buffer.Var] {
				b.fail(n.From, "iterations may share elements of %s, which the loop writes", a.buffer.Var.Name)
			}
		case *syntax.Decl:
			for _, v := range n.Vars {
				if inLoop && v.Init != nil && !b.changed[v.Var] {
					b.definitions[v.Var] = b.polynomial(v.Init)
				}
			}
		case *syntax.Name:
			if b.written[n.Var] && !checked[n] {
				b.fail(n.From, "iterations may share elements of %s, which the loop writes", n.Var.Name)
			}
		}
		return true
	})
}

// widen adds an access to its buffer's slot, and reports whether the slots of
// different iterations are still apart.
func (b *bufferUses) widen(slots map[*syntax.Var]*slot, a access) bool {
	place := maps.Clone(b.polynomial(a.index))
	index := term{atomOf(b.loop.index)}
	scale, offset := place[index], place[term{}]
	delete(place, term{})
	// With i below n, a[i] and a[j*n + i] belong to iteration i, whatever j is.
	if scale == 1 && b.count != 0 {
		maps.DeleteFunc(place, func(t term, _ int64) bool { return slices.Contains(t[:], b.count) })
	}
	s := slots[a.buffer.Var]
	if s == nil {
		s = &slot{a.unit, place, offset, offset}
		slots[a.buffer.Var] = s
	}
	s.low, s.high = min(s.low, offset), max(s.high, offset)
	// The index must appear once, and be multiplied by a constant.
	for t := range place {
		if t != index && (slices.Contains(t[:], index[0]) || slices.Contains(t[:], unknownAtom)) {
			return false
		}
	}
	return s.unit == a.unit && maps.Equal(s.place, place) && s.high-s.low < max(scale, -scale)
}

// polynomial returns the value of an integer expression in one iteration.
func (b *bufferUses) polynomial(x syntax.Expr) polynomial {
	b.enter(x)
	defer b.leave()
	// Converting to a narrow type would map many indexes to one.
	if _, isName := x.(*syntax.Name); x.Type().Kind != syntax.Integer || x.Type().Size < 4 && !isName {
		return unknownPolynomial()
	}
	switch x := x.(type) {
	case *syntax.Paren:
		return b.polynomial(x.X)
	case *syntax.Cast:
		if !b.castType(x, x.Implicit).Unknown {
			return b.polynomial(x.X)
		}
	case *syntax.Const:
		if b.isFixed(x) {
			return constantPolynomial(x.Int)
		}
	case *syntax.Name:
		if value, ok := b.definitions[x.Var]; ok {
			return value
		}
		if x.Var.Index < b.loop.work.From && !b.changed[x.Var] && !x.Var.Shared {
			return polynomial{term{atomOf(x.Var)}: 1}
		}
	case *syntax.Binary:
		switch count, isConstant := b.unwrap(x.Y).(*syntax.Const); {
		case x.Op == '+':
			return b.polynomial(x.X).plus(b.polynomial(x.Y))
		case x.Op == '-':
			return b.polynomial(x.X).plus(b.polynomial(x.Y).times(constantPolynomial(-1)))
		case x.Op == '*':
			return b.polynomial(x.X).times(b.polynomial(x.Y))
		case x.Op == lex.Shl && isConstant && b.isFixed(count) && uint64(count.Int) < 16:
			return b.polynomial(x.X).times(constantPolynomial(1 << count.Int))
		}
	}
	return unknownPolynomial()
}

// isFixed reports whether a constant is an integer whose value the prover knows.
func (b *bufferUses) isFixed(x *syntax.Const) bool {
	return b.constant(x).kind == number
}
