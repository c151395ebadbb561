package bounds

import "math/bits"

// An interval cannot tell that i * stride is a multiple of 16 for every i. This file turns that
// question into a condition on the launch's numbers, here that the lowest four bits of stride
// are 0. The condition is made of nodes, so it is evaluated and remembered like all else.

// multiple is the question whether the lowest so many bits of a node are 0.
type multiple struct {
	node  Ref
	zeros int
}

// maxZeros is the number of zero bits in the largest alignment that can be proved, a long16's 128 bytes.
const maxZeros = 7

// isAligned returns a condition that surely holds only if an Alignment is good for every work-item.
func (r *refiner) isAligned(a *Access) Ref {
	if r.multiples == nil {
		r.multiples = map[multiple]Ref{}
	}
	return r.isMultiple(a.Offset, bits.Len(uint(a.Size-1)))
}

// isMultiple returns a condition that surely holds only if the lowest so many bits of a node are 0.
// Those do not change if arithmetic wraps around.
func (r *refiner) isMultiple(ref Ref, zeros int) Ref {
	if zeros <= 0 {
		return True
	}
	if zeros > maxZeros {
		return False
	}
	question := multiple{ref, zeros}
	cond, ok := r.multiples[question]
	if ok {
		return cond
	}
	cond = r.isMultipleByOperands(r.Nodes[ref], zeros)
	// A number that has one value in the launch can also just be computed, as when 1 and 3 add up to 4.
	if r.Nodes[ref].Op != Argument && (!r.varies[ref] || cond == False) {
		cond = r.Or(cond, r.Not(r.NonZero(r.Binary(And, Int64, r.unrefined(ref), r.Const(1<<zeros-1)))))
	}
	r.multiples[question] = cond
	return cond
}

func (r *refiner) isMultipleByOperands(n Node, zeros int) Ref {
	switch n.Op {
	case Argument: // With an input of its own, one region can hold all the multiples.
		return r.Not(r.NonZero(r.Add(Node{Op: lowBits, Type: Uint8, Param: n.Param, N: 8*n.N + int64(zeros)})))
	case Convert, Int24:
		return r.isMultiple(n.X, zeros)
	case Add, Sub, Or, Xor, Min, Max:
		return r.And(r.isMultiple(n.X, zeros), r.isMultiple(n.Y, zeros))
	case And:
		return r.Or(r.isMultiple(n.X, zeros), r.isMultiple(n.Y, zeros))
	case Rem:
		return r.And(r.NonZero(r.unrefined(n.Y)), r.And(r.isMultiple(n.X, zeros), r.isMultiple(n.Y, zeros)))
	case Mul:
		return r.isMultipleOfProduct(n.X, zeros, func(fromY int) Ref { return r.isMultiple(n.Y, fromY) })
	case Shl:
		return r.isMultipleOfProduct(n.X, zeros, func(fromY int) Ref {
			return r.Not(r.Binary(Less, Int64, r.unrefined(n.Y), r.Const(int64(fromY))))
		})
	case Shr:
		if count, ok := r.Value(n.Y); ok && 0 <= count && count < maxZeros {
			return r.isMultiple(n.X, zeros+int(count))
		}
	case Div:
		if divisor, ok := r.Value(n.Y); ok && divisor > 0 && divisor&(divisor-1) == 0 {
			return r.isMultiple(n.X, zeros+bits.TrailingZeros64(uint64(divisor)))
		}
	case Provided:
		return r.And(r.unrefined(n.X), r.isMultiple(n.Y, zeros))
	case Select:
		return r.Select(Bool, r.unrefined(n.X), r.isMultiple(n.Y, zeros), r.isMultiple(n.Z, zeros))
	}
	return False
}

// isMultipleOfProduct is isMultiple for x times another factor, which gives some of the zeros if a
// condition holds.
func (r *refiner) isMultipleOfProduct(x Ref, zeros int, otherGives func(zeros int) Ref) Ref {
	cond := False
	for fromOther := zeros; fromOther >= 0; fromOther-- {
		gives := otherGives(fromOther)
		if gives != False {
			cond = r.Or(cond, r.And(gives, r.isMultiple(x, zeros-fromOther)))
		}
		if gives == True { // To ask more of x would gain nothing.
			break
		}
	}
	return cond
}
