package instrument

import (
	"fmt"
	"math/bits"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Some devices round an address in local memory down to a multiple of the size of the number that they
// move, whatever the compiler has been told. There even a packed member is read from the wrong place.
// On those, an access that may be affected works on a private copy, whose bytes are moved one by one;
// see bytewise.go.

// copyUnit is the size of the numbers in which such a device copies a struct.
const copyUnit = 4

// roundingUnit returns the alignment at which such a device moves a value of some type rightly.
func roundingUnit(t *syntax.Type) int {
	switch {
	case t.IsRecord():
		return min(copyUnit, 1<<bits.Len(uint(t.Size/2))) // A struct of 3 bytes is copied as 2 and 1.
	case t.Kind == syntax.Array: // It is never moved as a whole.
		return 1
	}
	return t.Lane().Alignment()
}

// mayBeRounded reports whether some steps into local memory can lead to an address that such a device
// rounds, even if their root is aligned for its type.
func mayBeRounded(steps []syntax.Expr, root syntax.Expr) bool {
	if len(steps) == 0 || syntax.SpaceOf(steps[len(steps)-1]) != syntax.Local {
		return false
	}
	var address skew
	if followsPointer(steps[0]) {
		address = skew(root.Type().Elem.Alignment())
	} else if v := variableOf(root); v != nil {
		address = skew(declaredAlignment(v))
	}
	for _, step := range steps {
		switch step := step.(type) {
		case *syntax.Index:
			address |= skewOf(1, step.T)
		case *syntax.Member:
			address |= skew(step.Offset)
		}
	}
	return !address.isAlignedTo(roundingUnit(steps[len(steps)-1].Type()))
}

// noteRounding gives an access for which mayBeRounded holds its other form, in every build.
func (w *follower) noteRounding(x syntax.Expr) {
	w.f.mayBeRounded = true
	if w.program.RoundsLocalAddresses {
		w.f.accesses[x] = w.markAccessed(w.f.stray)
	}
}

// alignAgainstRounding sees to it that a variable can be read and written by its name alone.
func (w *follower) alignAgainstRounding(v *syntax.Var) {
	unit := roundingUnit(v.Type)
	if v.Space != syntax.Local || declaredAlignment(v) >= unit {
		return
	}
	w.f.mayBeRounded = true
	if w.program.RoundsLocalAddresses {
		w.uses = append(w.uses, alignedUse{value: w.addressOf(v), f: w.f, needed: unit})
	}
}

// noteNarrowing keeps a cast of v if it is from a pointer to local memory to one of a smaller type. For
// a read of the first byte of a number, such a device's compiler reads the whole number.
func (w *follower) noteNarrowing(x *syntax.Cast, v value) {
	from := x.X.Type()
	if v.pointer == nil || !isPointer(x.T) || from.Space != syntax.Local || x.Implicit && x.T.Elem.Kind != syntax.Void {
		return
	}
	if unit := from.Elem.Lane().Size; from.Elem.Lane().IsNumber() && unit > max(x.T.Elem.Size, 1) {
		w.narrowings = append(w.narrowings, alignedUse{value: v, expression: x, f: w.f, needed: unit})
	}
}

// findCastsToHide picks those of the narrowings whose operands may be misaligned, once skews have spread.
func (w *follower) findCastsToHide() {
	w.hiddenCasts = map[syntax.Node]bool{}
	for _, u := range w.narrowings {
		if !u.mayBeMisaligned() {
			continue
		}
		u.f.mayBeRounded = true
		if w.program.RoundsLocalAddresses {
			w.hiddenCasts[u.expression] = true
			w.markAccessed(u.f.stray)
		}
	}
}

// hideCast keeps a compiler from seeing through a cast, which has been visited, if it is one of those.
func (r *rewriter) hideCast(x *syntax.Cast) {
	if !r.hiddenCasts[x] {
		return
	}
	hidden := fmt.Sprintf("((__local uchar *)(%s) + %s->zero)", r.changed(x), state)
	if !x.Implicit {
		hidden = fmt.Sprintf("((%s)%s)", typeOf(r.original(x)), hidden)
	}
	r.replace(x, hidden)
}
