package instrument

import (
	"fmt"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// bytewisePlace is a place that is reached through a private copy, whose bytes are moved one by one.
type bytewisePlace struct {
	// whole is the part that has an address, such as p[i] in p[i].xy, and lanes is the rest.
	whole, lanes string
	space        syntax.Space
	// isReached is a condition on the number of a byte in whole. It has %[1]s for that number. Other
	// bytes are left alone: they may lie outside the object, or others may be writing them.
	isReached string
}

// newBytewisePlace takes the arguments of [guard.unaligned], once the steps have been applied.
func (g *guard) newBytewisePlace(whole string, space syntax.Space, steps []syntax.Expr, lanes string) *bytewisePlace {
	p := &bytewisePlace{whole: whole, lanes: lanes, space: space, isReached: "%[1]s >= 0"}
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
	inMemory := fmt.Sprintf("((volatile %s uchar *)&%s)[%s]", qualifierOf(p.space), p.whole, g.byteSubscript(i))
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
