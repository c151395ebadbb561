package clc

import (
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// initializer reads the initializer of an object of type t. The result has that
// type, except that an array gets its length from it if takesLength is set.
func (b *bodyParser) initializer(t *syntax.Type, takesLength bool) syntax.Expr {
	if b.Peek(0).Sym == '{' {
		return b.bracedInitializer(b.Index, t, takesLength)
	}
	x := b.assignment()
	if takesLength && initializesWhole(x, t) {
		t = b.bodies.types.ArrayOf(t.Elem, x.Type().Len)
	}
	return b.convertInitializer(x, t)
}

// convertInitializer is convert, but also lets a string initialize an array.
func (b *bodyParser) convertInitializer(x syntax.Expr, t *syntax.Type) syntax.Expr {
	if t.Kind != syntax.Array {
		return b.convert(x, t)
	}
	if !initializesWhole(x, t) {
		return &syntax.BadExpr{Typed: syntax.Typed{Span: x.Tokens(), T: t}}
	}
	return &syntax.Builtin{Typed: syntax.Typed{Span: x.Tokens(), T: t}}
}

// initializesWhole reports whether x initializes all of an object of type t, rather
// than the first member or element in it.
func initializesWhole(x syntax.Expr, t *syntax.Type) bool {
	if t.Kind == syntax.Array {
		_, isBuiltin := syntax.Unparen(x).(*syntax.Builtin)
		isString := isBuiltin && x.Type().Kind == syntax.Array
		return isString && t.Elem.Kind == syntax.Integer && t.Elem.Size == 1
	}
	return !t.IsRecord() || x.Type() == t
}

// bracedInitializer reads an initializer in braces. from is the index at which the
// expression starts, which is earlier for a compound literal.
func (b *bodyParser) bracedInitializer(from int, t *syntax.Type, takesLength bool) syntax.Expr {
	b.nest()
	defer func() { b.depth-- }()
	b.Expect('{')
	if t.Kind == syntax.Array || t.IsRecord() || t.Kind == syntax.Unknown {
		return b.initList(from, t, takesLength)
	}
	var elems []syntax.Expr
	for b.Peek(0).Sym != '}' {
		if b.Peek(0).Sym == '{' {
			elems = append(elems, b.initializer(t.Lane(), false))
		} else {
			elems = append(elems, b.assignment())
		}
		if !b.Accept(',') {
			break
		}
	}
	b.Expect('}')
	switch {
	case t.Kind == syntax.Vector:
		return b.vectorOfElements(from, t, elems, true)
	case len(elems) != 1:
		return b.badExpr(from, t)
	}
	return &syntax.Cast{Typed: b.typedFrom(from, t), X: b.decay(elems[0])}
}

// initList reads the elements and closing brace of the initializer of an array,
// struct or union.
func (b *bodyParser) initList(from int, t *syntax.Type, takesLength bool) syntax.Expr {
	var elems []syntax.Init
	at, length := subobjectPath{{whole: t}}, 0
	for b.Peek(0).Sym != '}' {
		if sym := b.Peek(0).Sym; sym == '.' || sym == '[' {
			at = b.designation(t)
		}
		var elem syntax.Init
		elem, at = b.initElement(at)
		elems = append(elems, elem)
		if at == nil {
			takesLength = false
		} else {
			length = max(length, at[0].index+1)
			at = at.next()
		}
		if !b.Accept(',') {
			break
		}
	}
	b.Expect('}')
	if takesLength && length*t.Elem.Size <= maxTypeSize {
		t = b.bodies.types.ArrayOf(t.Elem, length)
	}
	return &syntax.InitList{Typed: b.typedFrom(from, t), Elems: elems}
}

// initElement reads the value for the subobject at a path. If braces are left out,
// the value is for a part of it, and the path that is returned leads there.
func (b *bodyParser) initElement(at subobjectPath) (syntax.Init, subobjectPath) {
	t, offset := at.target()
	var x syntax.Expr
	if b.Peek(0).Sym == '{' {
		x = b.initializer(t, false)
	} else {
		x = b.assignment()
		for offset >= 0 && !initializesWhole(x, t) {
			at = append(at, subobject{whole: t, offset: offset})
			t, offset = at.target()
		}
		if offset < 0 || x.Type().Kind == syntax.Unknown && len(at) > 1 {
			return syntax.Init{Offset: -1, Value: b.decay(x)}, nil
		}
		x = b.convertInitializer(x, t)
	}
	if offset < 0 {
		at = nil
	}
	return syntax.Init{Offset: offset, Value: x}, at
}

// designation reads designators such as ".a[2] =", and returns the path that they
// name in an object of type t.
func (b *bodyParser) designation(t *syntax.Type) subobjectPath {
	var at subobjectPath
	for offset := 0; !b.Accept('='); {
		found := false
		if b.Accept('.') {
			name := b.memberName()
			if offset >= 0 {
				at, found = b.appendMember(at, subobject{whole: t, offset: offset}, name)
			}
		} else {
			b.Expect('[')
			index := int(min(b.nonNegative("a designator"), maxTypeSize))
			at, found = append(at, subobject{t, offset, index}), offset >= 0 && t.Kind == syntax.Array
			if b.Accept(lex.Ellipsis) { // A range has no single offset.
				b.nonNegative("a designator")
				found = false
			}
			b.Expect(']')
		}
		if !found {
			at = nil
		}
		t, offset = at.target()
	}
	return at
}

// appendMember extends a path to the member of a name in the struct or union
// s.whole, through any anonymous members.
func (b *bodyParser) appendMember(at subobjectPath, s subobject, name string) (subobjectPath, bool) {
	for i, f := range s.whole.Fields {
		b.countMemberSearched()
		s.index = i
		if f.Name == name {
			return append(at, s), true
		}
		if f.Name != "" {
			continue
		}
		if path, found := b.appendMember(append(at, s), subobject{whole: f.Type, offset: s.offset + f.Offset}, name); found {
			return path, true
		}
	}
	return nil, false
}

// subobject is the member or element at an index in an object of the type whole,
// which lies at an offset.
type subobject struct {
	whole         *syntax.Type
	offset, index int
}

// subobjectPath leads from the object that an initializer is for to a part of it.
// It is nil if the place is not known.
type subobjectPath []subobject

// exists reports whether the index lies within the object.
func (s subobject) exists() bool {
	if s.whole.Kind == syntax.Array {
		return s.whole.Elem.Size > 0 && (s.index < s.whole.Len || s.whole.Len == 0)
	}
	return s.index < len(s.whole.Fields)
}

// target returns the type and offset at the end of the path. The offset is -1 if
// there is nothing, or if it is not known.
func (at subobjectPath) target() (*syntax.Type, int) {
	if len(at) == 0 || !at[len(at)-1].exists() {
		return syntax.UnknownType, -1
	}
	s := at[len(at)-1]
	if s.whole.Kind == syntax.Array {
		return s.whole.Elem, s.offset + s.index*s.whole.Elem.Size
	}
	f := s.whole.Fields[s.index]
	return f.Type, s.offset + f.Offset
}

// next moves on to the subobject that the following element initializes.
func (at subobjectPath) next() subobjectPath {
	for ; len(at) > 0; at = at[:len(at)-1] {
		s := &at[len(at)-1]
		s.index++
		if s.whole.Kind != syntax.Union && s.exists() {
			return at
		}
	}
	return nil
}

// vectorOfElements makes a vector literal that has just been read.
func (b *bodyParser) vectorOfElements(from int, t *syntax.Type, elems []syntax.Expr, braces bool) syntax.Expr {
	lanes := 0
	for i, x := range elems {
		lanes += x.Type().LaneCount()
		switch {
		case x.Type().IsNumber():
			elems[i] = b.convert(x, t.Elem)
		case x.Type().Kind != syntax.Vector:
			return b.badExpr(from, t)
		}
	}
	if lanes > t.Len || lanes < t.Len && lanes != 1 && !braces {
		return b.badExpr(from, t)
	}
	return &syntax.VectorLiteral{Typed: b.typedFrom(from, t), Elems: elems, Braces: braces}
}
