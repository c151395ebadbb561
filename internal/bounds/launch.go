package bounds

import (
	"cmp"
	"encoding/binary"
	"math"
)

// Launch holds the numbers of a kernel's next launch. They lie side by side in one
// block, so that a check reads little memory and treats them all alike.
type Launch struct {
	// block holds a word for each number of the Range, a word for each parameter, and
	// then the values that are longer than a word.
	block []byte
	// values says where in block the value of each parameter starts.
	values     []int
	valueSizes []int
	maxGroup   int
}

// Range is the work of a launch. It converts from cl.NDRange.
type Range struct {
	Dims int
	// Global is 1 in unused dimensions. Local is zeros if the driver picks the group.
	Offset, Global, Local [3]int
}

const wordSize = 8

// The places in Launch.block.
const (
	dimsAt   = 0
	offsetAt = 1 * wordSize
	globalAt = 4 * wordSize
	localAt  = 7 * wordSize
	paramsAt = 10 * wordSize
)

// ImageValueSize is the size of the value that stands for an image: its width, height
// and depth, and the class of its channels, each an int32.
const ImageValueSize = 16

// ImageSize returns the input that holds the size of an image in a dimension.
func ImageSize(param, dimension int) Node {
	return Node{Op: Argument, Type: Int32, Param: int32(param), N: int64(4 * dimension)}
}

// ImageChannels returns the input that holds the class of an image's channels.
func ImageChannels(param int) Node { return ImageSize(param, 3) }

// SamplerValueSize is the size of the value that stands for a sampler: its reading.SamplerMode.
const SamplerValueSize = 1

// SamplerMode returns the input that holds the value of a sampler.
func SamplerMode(param int) Node { return Node{Op: Argument, Type: Uint8, Param: int32(param)} }

// NewLaunch returns a launch of a kernel. valueSizes has the size of each parameter that
// is passed by value, ImageValueSize or SamplerValueSize, and 0 for every other object. maxGroup
// is the most work-items in a group that the driver could pick.
func NewLaunch(valueSizes []int, maxGroup int) Launch {
	l := Launch{values: make([]int, len(valueSizes)), valueSizes: valueSizes, maxGroup: max(maxGroup, 1)}
	end := paramsAt + wordSize*len(valueSizes)
	for i, size := range valueSizes {
		l.values[i] = paramsAt + wordSize*i
		if size > wordSize {
			l.values[i], end = end, end+size
		}
	}
	l.block = make([]byte, end+wordSize) // A whole word can be read at any place.
	return l
}

// SetRange sets the work.
func (l *Launch) SetRange(r *Range) {
	block := l.block[:paramsAt]
	put := func(at int, numbers *[3]int) {
		binary.LittleEndian.PutUint64(block[at:], uint64(numbers[0]))
		binary.LittleEndian.PutUint64(block[at+wordSize:], uint64(numbers[1]))
		binary.LittleEndian.PutUint64(block[at+2*wordSize:], uint64(numbers[2]))
	}
	binary.LittleEndian.PutUint64(block[dimsAt:], uint64(r.Dims))
	put(offsetAt, &r.Offset)
	put(globalAt, &r.Global)
	put(localAt, &r.Local)
}

// SetWord sets the size in bytes of a buffer or of local memory, or a value of up to
// eight bytes.
func (l *Launch) SetWord(param int, word uint64) {
	binary.LittleEndian.PutUint64(l.block[paramsAt+wordSize*param:], word)
}

// Word returns a value of up to eight bytes, with zeros above its size.
func (l *Launch) Word(param int) uint64 {
	return binary.LittleEndian.Uint64(l.block[paramsAt+wordSize*param:])
}

// SetValue sets a value of any size.
func (l *Launch) SetValue(param int, value []byte) {
	copy(l.block[l.values[param]:][:l.valueSizes[param]], value)
}

// SetImage sets the size of an image, and the class of its channels.
func (l *Launch) SetImage(param int, size [3]int, channels int) {
	for i, n := range [...]int{size[0], size[1], size[2], channels} {
		binary.LittleEndian.PutUint32(l.block[l.values[param]+4*i:], uint32(min(n, math.MaxInt32)))
	}
}

// Image returns the value that stands for an image.
func (l *Launch) Image(param int) []byte { return l.block[l.values[param]:][:ImageValueSize] }

// Channels returns the class of an image's channels.
func (l *Launch) Channels(param int) int {
	input := ImageChannels(param)
	return int(l.read(l.fieldOf(&input)).lo)
}

// Size returns the size of a buffer or of local memory.
func (l *Launch) Size(param int) int { return l.number(paramsAt + wordSize*param) }

func (l *Launch) number(at int) int { return int(binary.LittleEndian.Uint64(l.block[at:])) }

// field is a number in Launch.block.
type field struct {
	at int
	t  Type
	// bits, unless it is 0, says that only so many of the lowest bits belong to it.
	bits uint8
}

// width returns the number of bits in f.
func (f field) width() int { return cmp.Or(int(f.bits), 8*f.t.Size()) }

// limits returns the values that f can have.
func (f field) limits() interval {
	if f.bits != 0 {
		return interval{0, 1<<f.bits - 1}
	}
	return typeLimits[f.t]
}

// fieldOf returns where the value of an input node lies.
func (l *Launch) fieldOf(input *Node) field {
	dimension := wordSize * int(input.N)
	switch input.Op {
	case Argument:
		return field{at: l.values[input.Param] + int(input.N), t: input.Type}
	case lowBits:
		return field{l.values[input.Param] + int(input.N/8), input.Type, uint8(input.N % 8)}
	case BufferSize:
		return field{at: l.values[input.Param], t: Int64}
	case GlobalSize:
		return field{at: globalAt + dimension, t: Int64}
	case GlobalOffset:
		return field{at: offsetAt + dimension, t: Int64}
	case GroupSize:
		return field{at: localAt + dimension, t: Int64}
	}
	return field{at: dimsAt, t: Int64}
}

func (l *Launch) read(f field) interval {
	n := f.t.truncate(int64(l.number(f.at)))
	if f.bits != 0 {
		n &= f.limits().hi
	}
	return point(n)
}

// suits reports whether k is for a kernel with the parameters of l.
func (l *Launch) suits(k *Kernel) bool {
	for i := range k.Nodes {
		if !l.has(&k.Nodes[i]) {
			return false
		}
	}
	for i := range k.Accesses {
		a := &k.Accesses[i]
		if !l.has(a.limit()) || a.Kind.isOfImage() && l.valueSizes[a.Param] != ImageValueSize {
			return false
		}
	}
	return true
}

// has reports whether l holds all that a node asks of a parameter.
func (l *Launch) has(n *Node) bool {
	switch param := int(n.Param); {
	case !n.Op.hasParam():
		return true
	case param >= len(l.valueSizes):
		return false
	case n.Op == BufferSize:
		return l.valueSizes[param] == 0
	default:
		return n.Type != Bool && int(n.N)+n.Type.Size() <= l.valueSizes[param]
	}
}
