package rounding

import "math"

// level says the most that a compiler might come to know of a value.
type level uint8

const (
	// varying is known only on the device.
	varying level = iota
	// zero is varying, or else zero, as a sum is whose loop may run no round. A product with
	// zero is exact, so such a loop can still have a constant bound.
	zero
	// constant may be any number that the compiler knows.
	constant
)

// rule says how the level of a value follows from those of its operands.
type rule uint8

const (
	// choice is any one of its operands, as a variable is of all that is stored in it.
	choice rule = iota
	// sum is known only if all its operands are.
	sum
	// product is too, and is zero if one of them is.
	product
	// formula may be any constant once one operand is known, as pow(x, 0) is.
	formula
	// integer is the result of arithmetic on integers, or of a comparison. Compilers simplify those
	// freely: they know x % 1, and (x + 3) - x.
	integer
)

// value is a node of the graph: an expression, a variable, some memory or a condition.
type value struct {
	level           level
	rule            rule
	operands, users []*value
	// controls holds the conditions and subscripts that decide which operand counts, and how often.
	controls []*value
	// readAt is the time of a load, and otherwise [always]. What arises later does not reach it.
	readAt time
	// isProduct is set if a multiplication may be the last step in computing it.
	isProduct bool
	// isNotOne is set for a literal other than 1 and -1.
	isNotOne bool
}

// time orders the steps of the kernel's own body. It is an index in [graph.values].
type time = int

const always time = math.MaxInt

// rounded is an operand of a floating-point operation, whose result may change once the operand
// has some level.
type rounded struct {
	*value
	from level
}

type graph struct {
	// values starts with those of the kernel's own body. The rest, from index inBody on, belong to
	// functions that may run at any time.
	values  []*value
	inBody  int
	rounded []rounded
	// addends holds the operands of sums that are not written with a product, and multiplyAdds
	// the sums that are.
	addends      []*value
	multiplyAdds []multiplyAdd
}

// source adds a value that has at least some level, whatever its operands have.
func (g *graph) source(l level, operands ...*value) *value {
	v := g.derived(choice, operands...)
	v.level = l
	return v
}

// derived adds a value whose level follows from its operands.
func (g *graph) derived(r rule, operands ...*value) *value {
	v := &value{rule: r, readAt: always}
	for _, operand := range operands {
		v.addOperand(operand)
	}
	g.values = append(g.values, v)
	return v
}

func (v *value) addOperand(operand *value) {
	v.operands, operand.users = append(v.operands, operand), append(operand.users, v)
}

func (v *value) addControls(controls ...*value) *value {
	v.controls = append(v.controls, controls...)
	return v
}

// round notes the operands of a floating-point operation.
func (g *graph) round(from level, operands ...*value) {
	for _, v := range operands {
		g.rounded = append(g.rounded, rounded{v, from})
	}
}

// integerFrom adds the result of an operation that involves no rounding.
func (g *graph) integerFrom(operands ...*value) *value {
	v := g.derived(integer, operands...)
	v.level = constant
	return v
}

// spread passes what is known of each value on to its users, the earliest value first. update
// reports whether it has changed the user.
func (g *graph) spread(update func(user, operand *value) bool) {
	var pending []*value
	from := func(now time, start ...*value) {
		for pending = append(pending, start...); len(pending) > 0; {
			v := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, user := range v.users {
				if now <= user.readAt && update(user, v) {
					pending = append(pending, user)
				}
			}
		}
	}
	from(0, g.values[g.inBody:]...)
	for now, v := range g.values[:g.inBody] {
		from(now, v)
	}
}

// settle gives each value its level. A level rises at most twice, so that takes linear time.
func (g *graph) settle() {
	g.spread(func(user, operand *value) bool {
		before := user.level
		user.level = max(before, user.levelAfter(operand))
		return user.level > before
	})
}

// levelAfter returns the level that v has at least, now that an operand's has risen.
func (v *value) levelAfter(risen *value) level {
	switch {
	case v.rule == choice || risen.level == varying:
		return risen.level
	case v.rule == formula:
		return constant
	}
	lowest, highest := constant, varying
	for _, operand := range v.operands {
		lowest, highest = min(lowest, operand.level), max(highest, operand.level)
	}
	if v.rule == product || lowest == varying {
		return lowest
	}
	return highest
}

// decidingValues returns all that a compiler might use to work out an operand that is rounded.
func (g *graph) decidingValues() map[*value]bool {
	var pending []*value
	for _, r := range g.rounded {
		if r.level >= r.from {
			pending = append(pending, r.value)
		}
	}
	found := map[*value]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if v := pending[0]; v.level != varying && !found[v] {
			found[v] = true
			pending = append(append(pending, v.operands...), v.controls...)
		}
	}
	return found
}
