package clc

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

const (
	maxTypeSize  = 256 << 20
	maxValueSize = 1 << 20 // of a parameter passed by value
	pointerSize  = 8
)

// qualifiedType is a type with its qualifiers. An array has the qualifiers of its
// element.
type qualifiedType struct {
	*typeNode
	qualifiers
}

type qualifiers struct {
	space               Space
	access              Access
	isConst, isVolatile bool
}

// form tells apart the types that have no Kind in the model, such as pointers.
type form uint8

const (
	plainForm form = iota
	pointerForm
	functionForm
	opaqueForm
)

// features lists the optional parts of the language that a type uses.
type features uint8

const (
	usesDouble features = 1 << iota
	usesHalf
	uses3DWrites
)

// typeNode is a Type of the model, together with what only the parser needs to know
// about it.
type typeNode struct {
	Type
	form      form
	elem      qualifiedType // of a pointer, array, vector or enum; a function's result
	members   []*typeNode   // the types of Fields
	paramList int           // for a function, the index of its opening parenthesis
	depth     int
	uses      features
	// hasUnion reports a union, and hasPacking a type that is aligned less than its
	// members ask. Both also hold for a type that has one of those in it.
	hasUnion, hasPacking bool
	// hasVectorOfThree reports a type that holds a vector of three, at any depth.
	hasVectorOfThree bool

	// spelling is how the checks name the type: by its built-in name or tag, or
	// else by a typedef. It is empty if there is no such name.
	spelling string
	// sampleExpr is an expression of this type, for a struct or union that has
	// no spelling. sampleSpace is the address space of that expression.
	sampleExpr  string
	sampleSpace Space

	// declaredAt is the index of a token in the first declaration of a struct, union or enum.
	declaredAt int

	tagKind  Kind        // Struct, Union or Enum, even while it is Incomplete
	attrs    attributes  // gathered from its declarations and definition
	defining bool        // its body is being read
	original *typeNode   // for a result of alignedCopy, the type that was copied
	copies   []*typeNode // the aligned copies made while the type was incomplete

	// err says why no kernel can take the type, and byValueErr why none can take
	// it by value. An error at position 0 is reported where the type is used.
	err, byValueErr *lex.Error
	// layoutUnknown reports that err leaves the layout unknown.
	layoutUnknown bool
}

func (n *typeNode) isInteger() bool { return n.form == plainForm && Char <= n.Kind && n.Kind <= ULong }

func (n *typeNode) isScalar() bool { return n.form == plainForm && Char <= n.Kind && n.Kind <= Double }

// isFloat reports a floating-point scalar or vector.
func (n *typeNode) isFloat() bool {
	if n.Kind == Vector {
		n = n.elem.typeNode
	}
	return n.isScalar() && !n.isInteger()
}

func (n *typeNode) isRecord() bool { return n.Kind == Struct || n.Kind == Union }

func (n *typeNode) isImage() bool { return n.Kind >= Image1D }

func (n *typeNode) isVoid() bool { return n.form == plainForm && n.Kind == Void }

// unaligned returns the type without any alignment that a typedef added.
func (n *typeNode) unaligned() *typeNode { return cmp.Or(n.original, n) }

// innermostElem returns the element type of an array of any number of dimensions,
// or n itself if it is no array.
func (n *typeNode) innermostElem() *typeNode {
	for n.Kind == Array {
		n = n.elem.typeNode
	}
	return n
}

// arithmetic returns the type that constant expressions give to values of n.
func (n *typeNode) arithmetic() (expr.Type, bool) {
	if n.form != plainForm || n.err != nil {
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

// maxValue returns the largest value of an integer type.
func (n *typeNode) maxValue() uint64 {
	limit := uint64(math.MaxUint64) >> (64 - 8*n.Size)
	if t, _ := n.arithmetic(); t.Class == expr.Signed {
		limit >>= 1
	}
	return limit
}

// layoutError says why a type that is used at pos has no size. It returns nil if
// the type has one.
func (n *typeNode) layoutError(pos lex.Pos) *lex.Error {
	switch {
	case n.layoutUnknown:
		return withDefaultPos(n.err, pos)
	case n.Kind == Incomplete:
		return lex.Errorf(pos, "%s %s is not defined", n.tagKind, n.Tag)
	case n.Align == 0:
		return lex.Errorf(pos, "%s has no size", n)
	}
	return nil
}

// withDefaultPos returns err, at pos if it has no position of its own.
func withDefaultPos(err *lex.Error, pos lex.Pos) *lex.Error {
	if err != nil && err.Pos == 0 {
		return &lex.Error{Pos: pos, Msg: err.Msg}
	}
	return err
}

// failLayout records that err leaves the layout of n unknown. It keeps the first
// such error, and ignores nil.
func (n *typeNode) failLayout(err *lex.Error) {
	if !n.layoutUnknown && err != nil {
		n.err, n.layoutUnknown = err, true
	}
}

// inheritFrom gives n the errors, features and depth of a member or element
// declared at pos.
func (n *typeNode) inheritFrom(part *typeNode, pos lex.Pos) {
	n.failLayout(part.layoutError(pos))
	if n.err == nil {
		n.err = withDefaultPos(part.err, pos)
	}
	if n.byValueErr == nil {
		n.byValueErr = withDefaultPos(part.byValueErr, pos)
	}
	n.uses |= part.uses
	n.hasUnion = n.hasUnion || part.hasUnion
	n.hasPacking = n.hasPacking || part.hasPacking
	n.hasVectorOfThree = n.hasVectorOfThree || part.hasVectorOfThree || part.Kind == Vector && part.Len == 3
	n.depth = max(n.depth, part.depth+1)
	if n.depth > expr.MaxDepth && !n.layoutUnknown {
		n.failLayout(lex.Errorf(pos, "types nest deeper than the limit of %d", expr.MaxDepth))
	}
}

func (n *typeNode) setSize(size int64, pos lex.Pos) {
	if size > maxTypeSize {
		n.failLayout(lex.Errorf(pos, "the type is larger than the limit of %d MiB", maxTypeSize>>20))
		size = 0
	}
	n.Size = int(size)
}

// invalidType returns a type that no kernel can take, for the reason that err
// gives.
func invalidType(err *lex.Error) *typeNode {
	return &typeNode{form: opaqueForm, err: err, layoutUnknown: true}
}

var errPointer = lex.Errorf(0, "a pointer in a struct or buffer means nothing to the host")

func pointerTo(t qualifiedType) qualifiedType {
	return qualifiedType{typeNode: &typeNode{
		Type: Type{Kind: ULong, Size: pointerSize, Align: pointerSize}, form: pointerForm, elem: t, err: errPointer,
	}}
}

// arrayOf returns an array type. The length is negative if the declaration gives
// none.
func arrayOf(t qualifiedType, length int64, pos lex.Pos) qualifiedType {
	n := &typeNode{Type: Type{Kind: Array, Elem: &t.Type, Align: t.Align}, elem: t}
	n.inheritFrom(t.typeNode, pos)
	switch {
	case n.layoutUnknown:
	case t.Size%t.Align != 0:
		n.failLayout(lex.Errorf(pos, "an array's element is aligned to more than its size"))
	case length <= 0:
		n.err = lex.Errorf(pos, "an array of no fixed length has no counterpart on the host")
	default:
		n.Len = int(min(length, maxTypeSize+1))
		n.setSize(int64(n.Len)*int64(t.Size), pos)
	}
	return qualifiedType{n, t.qualifiers}
}

func vectorOf(elem *typeNode, length int, pos lex.Pos) *typeNode {
	if !elem.isScalar() || length < 1 || length > 1024 {
		return invalidType(lex.Errorf(pos, "a vector needs a scalar element and a length of 2, 3, 4, 8 or 16"))
	}
	size := elem.Size << bits.Len(uint(length-1))
	n := &typeNode{Type: Type{Kind: Vector, Elem: &elem.Type, Len: length, Size: size, Align: size}, elem: qualifiedType{typeNode: elem}, uses: elem.uses}
	if _, standard := lex.SplitVector(n.String()); standard == 0 {
		n.err = lex.Errorf(pos, "a vector of %d is not supported, only of 2, 3, 4, 8 or 16", length)
	}
	return n
}

// alignedCopy returns the type that a typedef of n with an aligned attribute names.
func (n *typeNode) alignedCopy(align int) *typeNode {
	c := &typeNode{original: n.unaligned()}
	c.Align = align
	c.syncWithOriginal()
	if n.Kind == Incomplete {
		c.original.copies = append(c.original.copies, c)
	}
	return c
}

// syncWithOriginal updates a type made by alignedCopy from its original, keeping
// its own name, position and alignment.
func (n *typeNode) syncWithOriginal() {
	own := *n
	*n = *own.original
	n.original, n.copies = own.original, nil
	n.Name, n.Pos, n.Align = own.Name, own.Pos, own.Align
	n.hasPacking = n.hasPacking || n.Align < n.original.Align
}
