package clc

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

var treeSpaces = [...]syntax.Space{Private: syntax.Private, Global: syntax.Global, Constant: syntax.Constant, Local: syntax.Local}

var modelSpaces = [...]Space{syntax.Private: Private, syntax.Global: Global, syntax.Constant: Constant, syntax.Local: Local}

// treeType returns the type that trees have for n.
func (p *Parser) treeType(n *TypeNode) *syntax.Type {
	declared := n.Align
	n = n.Unaligned()
	if t, ok := n.arithmetic(); ok {
		return numberType(t)
	}
	c := p.bodies
	t := c.treeTypes[n]
	if t == nil {
		t = p.makeTreeType(n)
		c.treeTypes[n] = t
		if t.IsRecord() || t.Name != "" {
			c.typeNodes[t] = n
		}
	}
	// A struct may be defined after a pointer to it was met.
	if t.IsRecord() && t.Fields == nil && n.IsRecord() && !n.layoutUnknown {
		t.Size, t.Fields = n.Size, make([]syntax.Field, len(n.Fields))
		for i, f := range n.Fields {
			t.Fields[i] = syntax.Field{Name: f.Name, Offset: f.Offset, Type: p.treeType(n.FieldTypes[i]), TypedefAlign: typedefAlign(n.FieldTypes[i])}
		}
	}
	if t.IsRecord() { // All typedefs of it share t, which gets the strictest alignment that an array can keep.
		t.Align = max(t.Align, n.Align, min(declared, n.Size&-n.Size))
	}
	return t
}

// typedefAlign returns what trees keep beside the type for n; see [syntax.TypedefAlignment].
func typedefAlign(n *TypeNode) (align int) {
	for ; ; n = n.Base.TypeNode {
		align = max(align, n.operandAlign)
		if n.Align > n.Unaligned().Align || n.Size > 0 && n.Align > n.Size {
			align = max(align, n.Align)
		}
		if n.Form != PointerForm && n.Kind != Array {
			return align
		}
	}
}

// makeTreeType translates a type that is no number. It leaves out the members of
// a struct or union, which may lead back to it.
func (p *Parser) makeTreeType(n *TypeNode) *syntax.Type {
	types := &p.bodies.types
	switch {
	case n.Form == PointerForm:
		return types.PointerTo(p.treeType(n.Base.TypeNode), treeSpaces[n.Base.Space])
	case n.Kind == Array && n.layoutUnknown:
		return types.ArrayOf(p.treeType(n.Base.TypeNode), 0)
	case n.Kind == Array:
		return types.ArrayOf(p.treeType(n.Base.TypeNode), n.Len)
	case n.Kind == Vector && n.Len > 1:
		return syntax.VectorOf(p.treeType(n.Base.TypeNode), n.Len)
	case n.isVoid():
		return syntax.VoidType
	case p.Builtins[n.Spelling] == n && strings.HasPrefix(n.Spelling, "image"):
		return types.Handle(syntax.Image, n.Spelling)
	case p.Builtins[n.Spelling] == n && strings.HasSuffix(n.Spelling, "_t"):
		return types.Handle(syntax.Opaque, n.Spelling)
	case n.layoutUnknown:
		return syntax.UnknownType
	case n.TagKind == Struct:
		return &syntax.Type{Kind: syntax.Struct}
	case n.TagKind == Union:
		return &syntax.Type{Kind: syntax.Union}
	}
	return syntax.UnknownType
}

// numberType returns the type that trees have for a constant's.
func numberType(t expr.Type) *syntax.Type {
	switch t.Class {
	case expr.Bool:
		return syntax.BoolType
	case expr.Float:
		return syntax.FloatOf(t.Size)
	}
	return syntax.IntegerOf(t.Size, t.Class == expr.Signed)
}

var errUnknownType = lex.Errorf(0, "the type of the expression is not known")

// typeNodeOf is the inverse of treeType.
func (p *Parser) typeNodeOf(t *syntax.Type) *TypeNode {
	n := p.bodies.typeNodes[t]
	if n != nil {
		return n
	}
	switch t.Kind {
	case syntax.Unknown:
		n = invalidType(errUnknownType)
	case syntax.Pointer:
		n = pointerTo(QualifiedType{p.typeNodeOf(t.Elem), qualifiers{Space: modelSpaces[t.Space]}}).TypeNode
	case syntax.Array:
		n = arrayOf(QualifiedType{TypeNode: p.typeNodeOf(t.Elem)}, int64(t.Len), 0).TypeNode
		if t.Len == 0 {
			n.failLayout(errUnknownType)
		}
	case syntax.Image, syntax.Opaque:
		n = p.builtin(t.Name)
	default:
		n = p.builtin(t.String())
	}
	p.bodies.typeNodes[t] = n
	return n
}

// field finds a member of a struct or union by name, in anonymous members too.
func (p *Parser) field(t *syntax.Type, name string) (syntax.Field, bool) {
	byName := p.bodies.fields[t]
	// treeType fills in the members of a struct that has been defined meanwhile.
	if byName == nil && p.treeType(p.typeNodeOf(t)).Fields != nil {
		byName = map[string]syntax.Field{}
		addFields(byName, t, 0)
		p.bodies.fields[t] = byName
	}
	f, ok := byName[name]
	return f, ok
}

func addFields(byName map[string]syntax.Field, t *syntax.Type, offset int) {
	for _, f := range t.Fields {
		f.Offset += offset
		if f.Name == "" {
			addFields(byName, f.Type, f.Offset)
		} else {
			byName[f.Name] = f
		}
	}
}

// operandType reads the operand of sizeof or __typeof__, and returns its type.
func (b *bodyParser) operandType() QualifiedType {
	start := b.Index
	if b.castNext() && b.TokenAt(b.SkipToken(start)).Sym != '{' {
		return b.parenthesizedType()
	}
	var x syntax.Expr
	if b.word(b.TokenAt(start-1)) == "__typeof" || b.word(b.TokenAt(start-1)) == "typeof" {
		x = b.primary() // What follows the parentheses is a declarator.
	} else {
		x = b.unary()
	}
	n := b.typeNodeOf(x.Type())
	if align := syntax.TypedefAlignment(x); align != 0 {
		n = n.alignedCopy(n.Align)
		n.operandAlign = align
	}
	return QualifiedType{n, qualifiers{Space: modelSpaces[syntax.SpaceOf(x)]}}
}
