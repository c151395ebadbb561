package guard

// bound is the limit that a guard sets in one dimension.
type bound struct {
	// id is the value that is compared.
	id value
	// size is the number of ids that pass, or a negative number if none does.
	size *formula
	// isLoose reports that size is the greater of two, of which a launch may need only the lesser.
	isLoose bool
}

// combine returns a bound whose size is the "min" or "max" of two in one dimension, or nil if that
// is too long a formula. It holds for the ids for which both do.
func (b *bound) combine(function string, other *bound) *bound {
	size, id := extreme(function, b.size, other.size), other.id
	if size == nil {
		return nil
	}
	id.limit, id.groupLimit = min(id.limit, b.id.limit), leastLimit(id.groupLimit, b.id.groupLimit)
	widens := function == "max" && !sameExpr(b.size.expr, other.size.expr)
	return &bound{id: id, size: size, isLoose: b.isLoose || other.isLoose || widens}
}

// region holds the work-items that are below a bound in each dimension. Where that is nil,
// it holds every id.
type region [3]*bound

// dimensions counts the dimensions that have a bound, from the first.
func (r region) dimensions() int {
	dims := 0
	for dims < len(r) && r[dims] != nil {
		dims++
	}
	return dims
}

// limits reports whether r has some bound, and one for each of some ids.
func (r region) limits(ids [3]bool) bool {
	for dim, isWanted := range ids {
		if isWanted && r[dim] == nil {
			return false
		}
	}
	return r != region{}
}

// enclosing returns a region that holds all of a list, which must not be empty.
func enclosing(list []region) region {
	all := list[0]
	for _, r := range list[1:] {
		for dim, b := range r {
			if b == nil || all[dim] == nil {
				all[dim] = nil
			} else {
				all[dim] = all[dim].combine("max", b)
			}
		}
	}
	return all
}
