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
