package bounds

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The stored form of a Kernel is base 64 of a list of signed varints: the version, and
// then the words of the unprovable objects, the nodes, the loops and the accesses, each list
// after its length. An operand is stored as its distance from the node that uses it. A name
// is stored as its length and bytes. That of a file is empty if the access before has the same.
const version = 1

// MaxNodes limits the nodes of a Kernel.
const MaxNodes = 1 << 13

// maxParam is above any index of a parameter, and fits a nodeKey.
const maxParam = 1<<20 - 1

// Encode returns k as text, for [Decode].
func (k *Kernel) Encode() string {
	var data []byte
	put := func(numbers ...int64) {
		for _, n := range numbers {
			data = binary.AppendVarint(data, n)
		}
	}
	putText := func(text string) {
		put(int64(len(text)))
		data = append(data, text...)
	}
	put(version, int64(len(k.Unprovable)))
	for _, word := range k.Unprovable {
		put(int64(word))
	}
	put(int64(len(k.Nodes) - 2))
	for i := 2; i < len(k.Nodes); i++ {
		n := &k.Nodes[i]
		put(int64(n.Op), int64(n.Type))
		for _, operand := range n.Operands() {
			put(int64(i) - int64(operand))
		}
		if n.Op.hasParam() {
			put(int64(n.Param))
		}
		if n.Op <= Index {
			put(n.N)
		}
	}
	put(int64(len(k.Loops)))
	for _, loop := range k.Loops {
		put(int64(loop.Iteration), int64(loop.Repeats))
	}
	put(int64(len(k.Accesses)))
	file := ""
	for _, a := range k.Accesses {
		put(int64(a.Param), int64(a.Kind), int64(a.Dimension), flags(a.Write, a.Updates, a.Partial))
		put(int64(a.Offset), int64(a.Size), int64(a.Reached), int64(a.Matters), int64(a.Line))
		putText(a.Function)
		if a.File == file {
			putText("")
		} else {
			putText(a.File)
		}
		file = a.File
	}
	return base64.RawStdEncoding.EncodeToString(data)
}

func flags(list ...bool) (bits int64) {
	for i, isSet := range list {
		if isSet {
			bits |= 1 << i
		}
	}
	return bits
}

func (op Op) hasParam() bool { return op == Argument || op == BufferSize }

var errDamaged = errors.New("the data is damaged")

// Decode is the inverse of [Kernel.Encode].
func Decode(text string) (*Kernel, error) {
	data, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return nil, errDamaged
	}
	d := &decoder{data: data}
	if v := d.number(1, math.MaxInt32); v != version && d.err == nil {
		return nil, fmt.Errorf("the data has version %d, which is newer than this runtime", v)
	}
	k := &Kernel{Nodes: NewBuilder().Nodes}
	for range d.number(0, int64(len(d.data))) {
		k.Unprovable = append(k.Unprovable, uint64(d.number(math.MinInt64, math.MaxInt64)))
	}
	for range d.number(0, MaxNodes) {
		k.Nodes = append(k.Nodes, d.node(int64(len(k.Nodes))))
	}
	ref := func() Ref { return Ref(d.number(0, int64(len(k.Nodes)-1))) }
	for range d.number(0, MaxNodes) {
		k.Loops = append(k.Loops, Loop{ref(), ref()})
	}
	file := ""
	for range d.number(0, int64(len(d.data))) {
		a := Access{Param: int(d.number(0, maxParam)), Kind: Kind(d.number(0, int64(Assumption))), Dimension: int(d.number(0, 2))}
		d.flags(&a.Write, &a.Updates, &a.Partial)
		a.Offset, a.Size, a.Reached, a.Matters = ref(), int(d.number(1, math.MaxInt64)), ref(), ref()
		a.Line, a.Function = int(d.number(math.MinInt32, math.MaxInt32)), d.text()
		if name := d.text(); name != "" {
			file = name
		}
		a.File = file
		k.Accesses = append(k.Accesses, a)
	}
	if d.err != nil || len(d.data) > 0 {
		return nil, errDamaged
	}
	return k, nil
}

// decoder reads numbers, and remembers whether one was missing or out of range.
type decoder struct {
	data []byte
	err  error
}

// number reads a number from least to greatest. After an error it returns least.
func (d *decoder) number(least, greatest int64) int64 {
	n, size := binary.Varint(d.data)
	if d.err != nil || size <= 0 || n < least || n > greatest {
		d.err = errDamaged
		return least
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) flags(list ...*bool) {
	bits := d.number(0, 1<<len(list)-1)
	for i, flag := range list {
		*flag = bits>>i&1 != 0
	}
}

func (d *decoder) text() string {
	size := d.number(0, int64(len(d.data)-1))
	if size > int64(len(d.data)) {
		d.err = errDamaged
		return ""
	}
	text := string(d.data[:size])
	d.data = d.data[size:]
	return text
}

// node reads the node at an index.
func (d *decoder) node(index int64) Node {
	n := Node{Op: Op(d.number(0, int64(Select))), Type: Type(d.number(0, int64(Uint64)))}
	n = n.WithOperands(func(Ref) Ref { return Ref(index - d.number(1, index)) })
	if n.Op.hasParam() {
		n.Param = int32(d.number(0, maxParam))
	}
	switch n.Op {
	case Const:
		n.N = d.number(math.MinInt64, math.MaxInt64)
	case Unknown, Argument, Index:
		n.N = d.number(0, math.MaxInt32)
	case BufferSize, WorkDims, GlobalSize, GlobalOffset, GroupSize:
		n.N = d.number(0, 2)
	}
	return n
}
