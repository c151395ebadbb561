// Package recursion finds cycles of calls. OpenCL C forbids them, and some drivers crash on them.
package recursion

import "math"

// Cycles finds the strongly connected components of a call graph, by Tarjan's algorithm.
// A component is the functions that all lead to each other. One that is in no cycle has a
// component to itself, as does one that calls only itself.
type Cycles[F comparable] struct {
	// Callees is called once for each function.
	Callees func(F) []F
	// Done is called for each component, after those that it calls.
	Done func(component []F)

	// places holds each function's index in stack, or finished once it has left.
	places map[F]int
	stack  []F
}

const finished = math.MaxInt

// Visit goes through what f leads to, less what earlier calls have gone through.
func (c *Cycles[F]) Visit(f F) {
	if c.places == nil {
		c.places = map[F]int{}
	}
	c.visit(f)
}

// visit returns the lowest place on the stack that f leads to.
func (c *Cycles[F]) visit(f F) int {
	if place, seen := c.places[f]; seen {
		return place
	}
	start := len(c.stack)
	c.stack, c.places[f] = append(c.stack, f), start
	lowest := start
	for _, callee := range c.Callees(f) {
		lowest = min(lowest, c.visit(callee))
	}
	if lowest < start {
		return lowest
	}
	component := c.stack[start:]
	for _, member := range component {
		c.places[member] = finished
	}
	c.Done(component)
	c.stack = c.stack[:start]
	return finished
}
