package bounds

import "encoding/binary"

// Launch is the numbers of one launch, as the driver gets them.
type Launch struct {
	Range
	// MaxGroup is the most work-items in a group that the driver could pick.
	MaxGroup int
	// Args has an entry for each parameter.
	Args []Arg
}

// Range is the work of a launch. It converts from cl.NDRange.
type Range struct {
	Dims int
	// Global is 1 in unused dimensions. Local is zeros if the driver picks the group.
	Offset, Global, Local [3]int
}

// Arg is one argument of a launch.
type Arg struct {
	// Size is that of a buffer or of local memory, in bytes.
	Size int
	// Value holds the bytes of an argument that is passed by value.
	Value []byte
	// Image is the width, height and depth of an image.
	Image [3]int
}

// input returns the value of an input node. It is a point, except for the size of a
// group that the driver picks.
func (l *Launch) input(n *Node) interval {
	switch n.Op {
	case Argument:
		return point(n.Type.load(l.Args[n.Param].Value[n.N:]))
	case GlobalSize:
		return point(int64(l.Global[n.N]))
	case GlobalOffset:
		return point(int64(l.Offset[n.N]))
	case GroupSize:
		if l.Local[0] == 0 {
			return interval{1, int64(max(min(l.Global[n.N], l.MaxGroup), 1))}
		}
		return point(int64(max(l.Local[n.N], 1)))
	case BufferSize:
		return point(int64(l.Args[n.Param].Size))
	case ImageSize:
		return point(int64(l.Args[n.Param].Image[n.N]))
	}
	return point(int64(l.Dims))
}

// load returns the value of t at the start of data.
func (t Type) load(data []byte) int64 {
	switch t {
	case Int32:
		return int64(int32(binary.LittleEndian.Uint32(data)))
	case Uint32:
		return int64(binary.LittleEndian.Uint32(data))
	case Int64, Uint64:
		return int64(binary.LittleEndian.Uint64(data))
	case Int16, Uint16:
		return t.truncate(int64(binary.LittleEndian.Uint16(data)))
	}
	return t.truncate(int64(data[0]))
}

// Suits reports whether k is for a kernel with these parameters. valueSizes has the
// size of each that is passed by value, and 0 for the others.
func (k *Kernel) Suits(valueSizes []int) bool {
	for _, n := range k.Nodes {
		if n.Op.hasParam() && int(n.Param) >= len(valueSizes) {
			return false
		}
		if n.Op == Argument && int(n.N)+n.Type.Size() > valueSizes[n.Param] {
			return false
		}
	}
	for _, a := range k.Accesses {
		if a.Param >= len(valueSizes) || valueSizes[a.Param] != 0 {
			return false
		}
	}
	return true
}
