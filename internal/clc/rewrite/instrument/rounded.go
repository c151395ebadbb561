package instrument

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// Some devices round an address in local memory down to a multiple of the size of the number that they
// move, whatever the compiler has been told. There even a packed member is read from the wrong place.
// On those, an access that may be affected works on a private copy, whose bytes are moved one by one.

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

// bytewisePlace is a place in local memory that is reached through a private copy.
type bytewisePlace struct {
	// whole is the part that has an address, such as p[i] in p[i].xy, and lanes is the rest.
	whole, lanes string
	// isReached is a condition on the number of a byte in whole. It has %[1]s for that number. Other
	// bytes are left alone: they may lie outside the object, or others may be writing them.
	isReached string
}

// newBytewisePlace takes the arguments of [guard.unaligned], once the steps have been applied.
func (g *guard) newBytewisePlace(whole string, steps []syntax.Expr, lanes string) *bytewisePlace {
	p := &bytewisePlace{whole: whole, lanes: lanes, isReached: "%[1]s >= 0"}
	if len(steps) == 0 {
		return p
	}
	vector := operandOf(steps[0]).Type()
	mask := strconv.Itoa(maskOfLanes(vector, steps))
	if _, isSubscript := steps[0].(*syntax.Index); isSubscript && mayStray(steps[0]) {
		mask = "1 << " + g.lastIndex
	}
	p.isReached = fmt.Sprintf("(%s) >> %%[1]s / %d & 1", mask, vector.Elem.Size)
	return p
}

// maskOfLanes returns a bit for each lane of a vector that some swizzles and subscripts may select.
func maskOfLanes(vector *syntax.Type, steps []syntax.Expr) (mask int) {
	var selected []int
	for lane := range vector.Len {
		selected = append(selected, lane)
	}
	for _, step := range steps {
		var picked, next []int
		if swizzle, ok := step.(*syntax.Swizzle); ok {
			picked = swizzle.Lanes
		} else if mayStray(step) {
			break
		} else {
			picked = []int{int(syntax.Unparen(step.(*syntax.Index).I).(*syntax.Const).Int)}
		}
		for _, i := range picked {
			if i < len(selected) { // The upper half of a vector of three ends in its padding.
				next = append(next, selected[i])
			}
		}
		selected = next
	}
	for _, lane := range selected {
		mask |= 1 << lane
	}
	return mask
}

// bytewiseAccess returns an expression for the place between two texts, such as "" and " += 1".
func (g *guard) bytewiseAccess(before, after string) string {
	p, staged, result, i := g.bytewise, g.newName(), g.newName(), g.newName()
	eachByte := fmt.Sprintf("for (int %s = 0; %[1]s < sizeof(%s); %[1]s++) if (%[3]s)", i, staged, fmt.Sprintf(p.isReached, i))
	inMemory := fmt.Sprintf("((volatile __local uchar *)&%s)[%s]", p.whole, g.byteSubscript(i))
	inCopy, place := staged+".bytes["+i+"]", staged+".value"+p.lanes
	statements := place
	if before+after != "" {
		statements = fmt.Sprintf("%s %s = (%s); %s %s = %s; %[2]s", typeOf(place), result, before+place+after, eachByte, inMemory, inCopy)
	}
	return fmt.Sprintf("({ union { uchar bytes[sizeof(%s)]; %s value; } %s = {{0}}; %s %s = %s; %s; })",
		p.whole, typeOf(p.whole), staged, eachByte, inCopy, inMemory, statements)
}

// byteSubscript spells the subscript of a byte so that a compiler cannot tell when it is 0. Even if the
// byte is volatile, it might otherwise read the whole number that starts there, at a rounded address.
func (g *guard) byteSubscript(index string) string {
	if !g.program.RoundsLocalAddresses {
		return index
	}
	return fmt.Sprintf("%s + %s->zero", index, state)
}
