// Package launchrule holds, as data, what a generated function does before it launches, so
// that a launch by name can do the same. It needs no parser.
//
// Binary files store the rules, so the JSON of these types must keep its meaning.
package launchrule

// Rules are those of one kernel.
type Rules struct {
	// Requires lists the conditions of //clbindgen:require, and RequiresOfPlan those among them
	// that name the sizes of the launch.
	Requires       []Condition `json:"requires,omitempty"`
	RequiresOfPlan []Condition `json:"requires_of_plan,omitempty"`
	// Size has the kernel's own work size in each dimension, or is empty. It holds only if
	// all of SizeNeeds do.
	Size      []Expr `json:"-"`
	SizeNeeds []Expr `json:"-"`
	// Members holds, by the index of a parameter, the first numbers within its struct.
	Members map[int][]Member `json:"members,omitempty"`
}

// Condition is one that a launch must meet.
type Condition struct {
	// Text is as the user wrote it.
	Text string `json:"text"`
	Expr Expr   `json:"expr"`
}

// Member is a number within a struct.
type Member struct {
	// Name is its path, such as "pos.x".
	Name   string `json:"name"`
	Offset int    `json:"offset"`
	// Type is that of a scalar in OpenCL C.
	Type string `json:"type"`
}

// Expr is a launchexpr.Expr in which every conversion is spelled out.
type Expr struct {
	// Op is one of the constants below, "min", "max", or one of Go's binary operators.
	Op       string `json:"op"`
	Operands []Expr `json:"operands,omitempty"`
	// FloatBits is 32 or 64 if the result is a float. A condition gives the integer 0 or 1.
	FloatBits int `json:"float_bits,omitempty"`

	// Int or Float is the value of a Constant.
	Int   int64   `json:"int,omitempty"`
	Float float64 `json:"float,omitempty"`
	// Name is that of a Macro, or of the function that gives an ImageSize.
	Name string `json:"name,omitempty"`
	// Index is that of a parameter, or the dimension of a GlobalSize or GroupSize.
	Index int `json:"index,omitempty"`
	// Offset, Bits and Signed say which part of its parameter an Argument is.
	Offset int  `json:"offset,omitempty"`
	Bits   int  `json:"bits,omitempty"`
	Signed bool `json:"signed,omitempty"`
}

// The operations with no operand. An [Input] gives the values of all but the first.
const (
	Constant   = "constant"
	Macro      = "macro"
	Argument   = "argument"
	Length     = "len"
	ImageSize  = "image_size"
	GlobalSize = "global_size"
	GroupSize  = "group_size"
)

// The operations with one operand.
const (
	Negate = "negate"
	Invert = "invert"
	Not    = "not"
	// Convert gives a float of the Expr's FloatBits, and Truncate an integer.
	Convert  = "convert"
	Truncate = "truncate"
)
