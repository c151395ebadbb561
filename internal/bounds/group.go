package bounds

// This file answers what the runtime asks when it picks a launch's group.

// DependsOnGroup returns the objects with an access whose place or condition depends on the
// size of the group.
func (c *Checker) DependsOnGroup() (objects ObjectSet) {
	depends := dependents(c.kernel.Nodes, func(ref Ref) bool { return c.kernel.Nodes[ref].Op == GroupSize })
	for _, a := range c.kernel.Accesses {
		if depends[a.Offset] || depends[a.Reached] {
			objects.Add(a.Param)
		}
	}
	return objects
}

// StaysInside reports whether the launch surely stays inside some objects, by the accesses
// that the kernel lists. It allocates nothing, looks for no witness and remembers nothing, so
// it suits a trial of several groups.
func (c *Checker) StaysInside(objects ObjectSet) bool {
	c.startCandidate(c.input)
	for i := range c.accesses {
		if a := &c.accesses[i]; objects.Has(a.Param) && !c.fits(a) {
			return false
		}
	}
	return true
}

// dependents reports, for each node, whether it is a source or is computed from one.
func dependents(nodes []Node, isSource func(Ref) bool) []bool {
	depends := make([]bool, len(nodes))
	for i := range nodes {
		depends[i] = isSource(Ref(i))
		for _, operand := range nodes[i].Operands() {
			depends[i] = depends[i] || depends[operand]
		}
	}
	return depends
}
