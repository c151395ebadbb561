package rounding

import "slices"

// A compiler fuses a*b + c into one operation, with one rounding, wherever it is written so. NVIDIA's
// also fuses a product with a sum that it reaches in any other way, as through a variable or through
// memory, but only if the code around them suits it. It treats a quotient, and the result of a
// mathematical function, as such a product. So in a kernel that has one, any change to what the
// compiler knows can change the last bits.

// multiplyAdd is a sum that is written with a product as its operand.
type multiplyAdd struct{ x, y, addend *value }

// staysFused reports that a compiler cannot turn m into a plain sum, by working out the product
// or by finding that a factor is 1.
func (m multiplyAdd) staysFused() bool {
	x, y := m.x.level == constant, m.y.level == constant
	return !x && !y || !x && m.y.isNotOne || !y && m.x.isNotOne
}

// productOf adds the result of a floating-point operation that may end in a multiplication.
func (g *graph) productOf(r rule, operands ...*value) *value {
	v := g.derived(r, operands...)
	v.isProduct = true
	return v
}

// fusesFreely reports whether a product reaches a sum that it is not written in. The graph is settled.
func (g *graph) fusesFreely() bool {
	g.spread(func(user, operand *value) bool {
		passes := operand.isProduct && user.rule == choice && !user.isProduct
		user.isProduct = user.isProduct || passes
		return passes
	})
	isProduct := func(v *value) bool { return v.isProduct }
	return slices.ContainsFunc(g.addends, isProduct) || slices.ContainsFunc(g.multiplyAdds, func(m multiplyAdd) bool {
		return !m.staysFused() && (m.x.isProduct || m.y.isProduct || m.addend.isProduct)
	})
}
