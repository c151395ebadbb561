// Package shadows has bindings in which one name could stand for two things.
package shadows

// These hide Go's own functions from the generated code.
const (
	min = "least"
	max = "greatest"
)
