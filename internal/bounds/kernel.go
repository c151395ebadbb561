// Package bounds decides, before a launch, whether a kernel stays inside its objects: its
// buffers, images and variables.
//
// The front end keeps only the integer arithmetic that leads to each memory access,
// as a [Kernel]: a graph with no control flow. A branch becomes a condition on the
// accesses in it, and a loop becomes one more id, the number of the iteration.
//
// At a launch every input of that graph is known, so a [Checker] can evaluate it over
// intervals. An object is proved if each access is inside it, and the device then does not
// check it. Otherwise the checker looks for one work-item that surely makes the bad access,
// and only such a witness refuses the launch. With neither, the object is in doubt. So
// imprecision costs checks on the device, but never hides a fault or invents one.
package bounds

import "math"

// Kernel is the accesses that a kernel makes to its objects. These are numbered: first all
// of its parameters, and then some variables.
type Kernel struct {
	// Nodes lists the graph. Operands come before the nodes that use them.
	Nodes    []Node
	Loops    []Loop
	Accesses []Access
	// Unprovable holds the objects that are in doubt at every launch. For every other object,
	// Accesses is complete.
	Unprovable ObjectSet
}

// Access is one read or write in the source. It is good if the Size units from Offset all
// lie between 0 and the object's limit. Its Kind says what those count. An Alignment and an
// Assumption are the exceptions.
type Access struct {
	// Param is the number of the object.
	Param int
	Kind  Kind
	// Dimension is that of a Coordinate.
	Dimension int
	// Write is set for a write, and Updates for one that reads first, as += and atomics do.
	Write, Updates bool

	Offset Ref
	Size   int
	// Reached is the condition under which a work-item makes the access.
	Reached Ref
	// Matters is the condition under which a bad access refuses a launch. It is True for a
	// write. For a read, it holds if the value goes into a write to global memory.
	Matters Ref
	// Partial reports that only some of the bytes may matter, so that the access is
	// a fault only if all of them are outside the buffer.
	Partial bool

	File string
	Line int
	// Function is the built-in function that accesses an image, or that needs an alignment.
	Function string
}

// Kind says what an [Access] is compared with. The numbers are part of the stored form.
type Kind uint8

// The kinds of access. A call of an image function makes a Format access, and one for each
// coordinate that no sampler keeps inside the image. An Alignment touches no memory. It comes with
// the Memory access that goes through the pointer in question.
//
// An Assumption touches none either. It is reached where something that the kernel has told its
// compiler is false, and then puts its object in doubt, so that a build with checks runs.
const (
	Memory     Kind = iota // bytes, up to the size of a buffer or variable
	Coordinate             // pixels, up to the image's size in one dimension
	Format                 // Offset is 0 if the function suits the image's channels, and otherwise -1
	Alignment              // Offset is a pointer's, and is good if it is a multiple of Size
	Assumption             // is good only if it is not reached
)

// TouchesObject reports whether an access of this kind stands for a read or a write.
func (k Kind) TouchesObject() bool { return k != Alignment && k != Assumption }

func (k Kind) isOfImage() bool { return k == Coordinate || k == Format }

// limit returns the input that holds the limit of a's object.
func (a *Access) limit() *Node {
	if a.Kind == Assumption { // It has no limit, so any input will do that every launch has.
		return &Node{Op: WorkDims, Type: Int64}
	}
	if !a.Kind.isOfImage() {
		return &Node{Op: BufferSize, Type: Int64, Param: int32(a.Param)}
	}
	size := ImageSize(a.Param, a.Dimension)
	return &size
}

func (a *Access) reads() bool { return !a.Write || a.Updates }

// Loop is a loop in the source.
type Loop struct {
	// Iteration is the Index node that counts the iterations from 0.
	Iteration Ref
	// Repeats is the condition under which an iteration is followed by another.
	Repeats Ref
}

// Ref is an index into a list of nodes.
type Ref int32

// Every list of nodes starts with the constants 0 and 1.
const (
	Zero  Ref = 0
	One   Ref = 1
	False     = Zero
	True      = One
)

// Node is one operation. Its Op says which fields it uses; the others are zero.
type Node struct {
	Op Op
	// Type is that of the result, except in a comparison, where it is that of the
	// operands.
	Type    Type
	X, Y, Z Ref
	// Param is the index of a kernel's parameter.
	Param int32
	N     int64
}

// Op is an operation. The numbers are part of the stored form.
type Op uint8

// The operations. Arithmetic is C's: unsigned numbers wrap around, and the result of
// a signed overflow or a division by zero could be anything.
const (
	Const   Op = iota // N
	Unknown           // any value of its type; N tells one from another

	// The inputs of a launch.
	Argument     // the integer at byte N of the value of Param; see also ImageValueSize
	BufferSize   // in bytes, of Param
	WorkDims     // the number of dimensions
	GlobalSize   // in dimension N
	GlobalOffset // in dimension N
	GroupSize    // in dimension N

	// Index is each number from 0 up to X, without X. If N is below 3, it is the
	// work-item's place in that dimension. Otherwise N tells one loop from another.
	Index

	Convert // X, cut to the type
	Not     // of the condition X
	BitLen  // the number of bits that X needs
	Int24   // X if it fits in 24 bits, as mul24 needs, and otherwise anything

	Add
	Sub
	Mul
	Div
	Rem
	Shl // by any number of bits from 0 up
	Shr
	And
	Or
	Xor
	Min
	Max
	Less
	Equal
	Provided // Y if the condition X surely holds, and otherwise anything

	Select // Y if the condition X holds, and otherwise Z

	// These narrow X by what a condition has shown. They are made when a Kernel is
	// prepared for checking, and are never stored.

	atMost   // X, given that X <= Y - N
	atLeast  // X, given that X >= Y + N
	notEqual // X, given that X != Y
	preimage // X, given that X + N, computed in the type, is Y
	gap      // Y - X as an Int64, given that it is at least N in the order of the type

	// unlessOverflow is Y if the signed number X is surely no result of an overflow, and
	// otherwise anything. It too is never stored.
	unlessOverflow

	// lowBits is an input that is never stored: the lowest N % 8 bits of byte N / 8 of the value of Param.
	lowBits
)

// FirstLoop is the least N of a loop's Index node.
const FirstLoop = 3

// Operands returns the nodes that n uses.
func (n *Node) Operands() []Ref {
	all := []Ref{n.X, n.Y, n.Z}
	switch {
	case n.Op < Index, n.Op == lowBits:
		return nil
	case n.Op < Add:
		return all[:1]
	case n.Op != Select:
		return all[:2]
	}
	return all
}

// WithOperands returns n with each operand replaced by what replace gives for it.
func (n Node) WithOperands(replace func(Ref) Ref) Node {
	fields := [...]*Ref{&n.X, &n.Y, &n.Z}
	for i, operand := range n.Operands() {
		*fields[i] = replace(operand)
	}
	return n
}

func (op Op) isInput() bool { return Argument <= op && op <= GroupSize || op == lowBits }

// Type is an integer type. The numbers are part of the stored form.
//
// Every value is held in an int64. A Uint64 of 2⁶³ or more is held as the negative
// number with the same bits, which is also how it acts when it is added to a pointer.
type Type uint8

// The types. A Bool is 0 or 1.
const (
	Bool Type = iota
	Int8
	Uint8
	Int16
	Uint16
	Int32
	Uint32
	Int64
	Uint64
)

var typeLimits = [...]interval{
	Bool:   {0, 1},
	Int8:   {math.MinInt8, math.MaxInt8},
	Uint8:  {0, math.MaxUint8},
	Int16:  {math.MinInt16, math.MaxInt16},
	Uint16: {0, math.MaxUint16},
	Int32:  {math.MinInt32, math.MaxInt32},
	Uint32: {0, math.MaxUint32},
	Int64:  everything,
	Uint64: everything,
}

// IntegerType returns the type of so many bytes, which must be 1, 2, 4 or 8.
func IntegerType(size int, signed bool) Type {
	t := Uint8
	for ; size > 1; size /= 2 {
		t += 2
	}
	if signed {
		t--
	}
	return t
}

// Size returns the size of t in bytes.
func (t Type) Size() int { return 1 << ((max(t, Int8) - Int8) / 2) }

// Signed reports whether t has negative values.
func (t Type) Signed() bool { return t%2 == 1 }

// Limits returns the least and greatest values of t that an int64 holds as they are.
func (t Type) Limits() (least, greatest int64) {
	if t == Uint64 {
		return 0, math.MaxInt64
	}
	return typeLimits[t].lo, typeLimits[t].hi
}

// truncate returns the value of t that has the low bits of n.
func (t Type) truncate(n int64) int64 {
	spare := 64 - 8*t.Size()
	switch {
	case t == Bool:
		return n & 1
	case t.Signed():
		return n << spare >> spare
	}
	return int64(uint64(n) << spare >> spare)
}
