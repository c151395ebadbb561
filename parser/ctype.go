package parser

import (
	"cmp"
	"math"
	"math/bits"
	"strings"

	"github.com/clbindgen/clbindgen/parser/internal/expr"
	"github.com/clbindgen/clbindgen/parser/internal/lex"
)

const (
	maxTypeSize  = 256 << 20
	maxValueSize = 1 << 20 // of a parameter passed by value
	pointerSize  = 8
)

// ctype is a type with its qualifiers. Those of an array are its element's.
type ctype struct {
	*node
	qualifiers
}

type qualifiers struct {
	space                Space
	access               Access
	constant, isVolatile bool
}

// form tells apart the types that the model has no Kind for.
type form uint8

const (
	plain form = iota
	pointer
	function
	opaque
)

// features lists the optional parts of the language that a type uses.
type features uint8

const (
	usesDouble features = 1 << iota
	usesHalf
	uses3DWrites
)

// node is a Type with what only the parser needs to know of it.
type node struct {
	Type
	form    form
	elem    ctype   // of a pointer, array, vector or enum; a function's result
	members []*node // the types of Fields
	open    int     // the place of a function's parameter list
	depth   int
	uses    features

	// spelling names the type whatever becomes of typedefs, where it can.
	spelling string
	// via is an expression of a struct's type, for one that has no spelling.
	via      string
	viaSpace Space

	tagKind  Kind       // Struct, Union or Enum, even while it is Incomplete
	attrs    attributes // those of declarations before the definition
	defining bool
	original *node   // what an aligned typedef is a copy of
	copies   []*node // the copies made before the definition

	// fault says why no kernel can take the type, and notValue why none can by
	// value. A position of 0 stands for wherever the type is used.
	fault, notValue *lex.Error
	// unsized reports that fault leaves the layout unknown.
	unsized bool
}

func (n *node) isInteger() bool { return n.form == plain && Char <= n.Kind && n.Kind <= ULong }
func (n *node) isScalar() bool  { return n.form == plain && Char <= n.Kind && n.Kind <= Double }
func (n *node) isRecord() bool  { return n.Kind == Struct || n.Kind == Union }
func (n *node) isImage() bool   { return n.Kind >= Image1D }

// base returns the type without any alignment from a typedef.
func (n *node) base() *node { return cmp.Or(n.original, n) }

// leaf returns what an array holds, past all its dimensions.
func (n *node) leaf() *node {
	for n.Kind == Array {
		n = n.elem.node
	}
	return n
}

// arithmetic returns the type that constant expressions give to values of n.
func (n *node) arithmetic() (expr.Type, bool) {
	if n.form != plain || n.fault != nil {
		return expr.Type{}, false
	}
	switch n.Kind {
	case Enum:
		return n.elem.arithmetic()
	case Bool:
		return expr.Type{Class: expr.Bool, Size: 1}, true
	case Char, Short, Int, Long:
		return expr.Type{Class: expr.Signed, Size: n.Size}, true
	case UChar, UShort, UInt, ULong:
		return expr.Type{Class: expr.Unsigned, Size: n.Size}, true
	case Half, Float, Double:
		return expr.Type{Class: expr.Float, Size: n.Size}, true
	}
	return expr.Type{}, false
}

// largest returns the largest value of an integer type.
func (n *node) largest() uint64 {
	limit := uint64(math.MaxUint64) >> (64 - 8*n.Size)
	if t, _ := n.arithmetic(); t.Class == expr.Signed {
		limit >>= 1
	}
	return limit
}

// layoutFault says why a type, used at pos, has no size, or returns nil.
func (n *node) layoutFault(pos lex.Pos) *lex.Error {
	switch {
	case n.unsized:
		return placed(n.fault, pos)
	case n.Kind == Incomplete:
		return lex.Errorf(pos, "%s %s is not defined", n.tagKind, n.Tag)
	case n.Align == 0:
		return lex.Errorf(pos, "%s has no size", n)
	}
	return nil
}

// placed gives a position to a fault that has none.
func placed(err *lex.Error, pos lex.Pos) *lex.Error {
	if err != nil && err.Pos == 0 {
		return &lex.Error{Pos: pos, Msg: err.Msg}
	}
	return err
}

// spoil records a fault that leaves the layout unknown.
func (n *node) spoil(err *lex.Error) {
	if !n.unsized && err != nil {
		n.fault, n.unsized = err, true
	}
}

// contain makes n inherit from a part of it, declared at pos.
func (n *node) contain(part *node, pos lex.Pos) {
	n.spoil(part.layoutFault(pos))
	if n.fault == nil {
		n.fault = placed(part.fault, pos)
	}
	if n.notValue == nil {
		n.notValue = placed(part.notValue, pos)
	}
	n.uses |= part.uses
	if n.depth = max(n.depth, part.depth+1); n.depth > expr.MaxDepth && !n.unsized {
		n.spoil(lex.Errorf(pos, "types nest deeper than the limit of %d", expr.MaxDepth))
	}
}

func (n *node) setSize(size int64, pos lex.Pos) {
	if size > maxTypeSize {
		n.spoil(lex.Errorf(pos, "the type is larger than the limit of %d MiB", maxTypeSize>>20))
		size = 0
	}
	n.Size = int(size)
}

func unusable(err *lex.Error) *node { return &node{form: opaque, fault: err, unsized: true} }

var errPointer = lex.Errorf(0, "a pointer in a struct or buffer means nothing to the host")

func pointerTo(t ctype) ctype {
	return ctype{node: &node{
		Type: Type{Kind: ULong, Size: pointerSize, Align: pointerSize}, form: pointer, elem: t, fault: errPointer,
	}}
}

// arrayOf takes a negative length for an array declared with none.
func arrayOf(t ctype, length int64, pos lex.Pos) ctype {
	n := &node{Type: Type{Kind: Array, Elem: &t.Type, Align: t.Align}, elem: t}
	n.contain(t.node, pos)
	switch {
	case n.unsized:
	case t.Size%t.Align != 0:
		n.spoil(lex.Errorf(pos, "an array's element is aligned to more than its size"))
	case length <= 0:
		n.fault = lex.Errorf(pos, "an array of no fixed length has no counterpart on the host")
	default:
		n.Len = int(min(length, maxTypeSize+1))
		n.setSize(int64(n.Len)*int64(t.Size), pos)
	}
	return ctype{n, t.qualifiers}
}

func vectorOf(elem *node, length int, pos lex.Pos) *node {
	if !elem.isScalar() || length < 1 || length > 1024 {
		return unusable(lex.Errorf(pos, "a vector needs a scalar element and a length of 2, 3, 4, 8 or 16"))
	}
	size := elem.Size << bits.Len(uint(length-1))
	n := &node{Type: Type{Kind: Vector, Elem: &elem.Type, Len: length, Size: size, Align: size}, elem: ctype{node: elem}, uses: elem.uses}
	if _, standard := lex.SplitVector(n.String()); standard == 0 {
		n.fault = lex.Errorf(pos, "a vector of %d is not supported, only of 2, 3, 4, 8 or 16", length)
	}
	return n
}

// aligned returns the copy of n that a typedef with an alignment names.
func (n *node) aligned(align int) *node {
	c := &node{original: n.base()}
	c.Align = align
	c.follow()
	if n.Kind == Incomplete {
		c.original.copies = append(c.original.copies, c)
	}
	return c
}

// follow brings an aligned copy up to date with its original.
func (n *node) follow() {
	own := *n
	*n = *own.original
	n.original, n.copies = own.original, nil
	n.Name, n.Pos, n.Align = own.Name, own.Pos, own.Align
}

// aliases holds the built-in types that the model shows as another.
var aliases = map[string]Kind{
	"signed char": Char, "cl_mem_fence_flags": UInt, "memory_order": UInt, "memory_scope": UInt,
	"size_t": ULong, "uintptr_t": ULong, "ptrdiff_t": Long, "intptr_t": Long,
	"atomic_int": Int, "atomic_uint": UInt, "atomic_long": Long, "atomic_ulong": ULong, "atomic_flag": Int,
	"atomic_half": Half, "atomic_float": Float, "atomic_double": Double,
	"atomic_size_t": ULong, "atomic_uintptr_t": ULong, "atomic_ptrdiff_t": Long, "atomic_intptr_t": Long,
}

var scalarSizes = [...]int{Bool: 1, Char: 1, UChar: 1, Short: 2, UShort: 2, Int: 4, UInt: 4, Long: 8, ULong: 8, Half: 2, Float: 4, Double: 8}

var builtinKinds = func() map[string]Kind {
	kinds := map[string]Kind{}
	for k := Void; k <= Image3D; k++ {
		if k <= Double || k >= Sampler {
			kinds[k.String()] = k
		}
	}
	return kinds
}()

// builtin returns the type that OpenCL C gives a name, or nil.
func (p *parser) builtin(name string) *node {
	n := p.builtins[name]
	if n == nil {
		if n = p.makeBuiltin(name); n != nil {
			n.spelling, p.builtins[name] = name, n
		}
	}
	return n
}

func (p *parser) makeBuiltin(name string) *node {
	if elem, length := lex.SplitVector(name); length > 0 {
		return vectorOf(p.builtin(elem), length, 0)
	}
	switch name {
	case "event_t", "clk_event_t", "queue_t", "ndrange_t", "reserve_id_t", "image2d_msaa_t",
		"image2d_array_msaa_t", "image2d_msaa_depth_t", "image2d_array_msaa_depth_t":
		return unusable(lex.Errorf(0, "%s is not supported", name))
	case "long long", "long double":
		return unusable(lex.Errorf(0, "%s is reserved in OpenCL C", name))
	}
	kind, ok := builtinKinds[name]
	if !ok {
		if kind, ok = aliases[name]; !ok {
			return nil
		}
	}
	n := &node{Type: Type{Kind: kind}}
	if kind <= Double {
		n.Size, n.Align = scalarSizes[kind], scalarSizes[kind]
	}
	switch kind {
	case Double:
		n.uses = usesDouble
	case Half:
		n.uses = usesHalf
	}
	if kind == Bool || kind <= Double && strings.HasSuffix(name, "_t") {
		n.notValue = lex.Errorf(0, "OpenCL does not pass %s by value; use a type of fixed size, such as int", name)
	}
	return n
}

// scalar returns the built-in type of a constant.
func (p *parser) scalar(t expr.Type) *node {
	for k := Bool; k <= Double; k++ {
		n := p.builtin(k.String())
		if got, _ := n.arithmetic(); got == t {
			return n
		}
	}
	return arrayOf(ctype{node: p.builtin("char")}, int64(t.Size), 0).node
}
