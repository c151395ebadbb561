package gen

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/constant"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/parser"
)

// A decl is a struct, union, enum or constant. These go in the package's file of
// shared types, since any number of programs may need the same one.
type decl struct {
	program *program
	typ     *parser.Type  // or
	value   *parser.Const // one of these is set
	pos     parser.Pos
	// key is what -type or -name calls it, and what describes it in messages.
	key, what string

	// base is the Go name before any variant's suffix, and name the final one.
	base, name string
	// shape is equal for declarations that differ only in comments and suffixes.
	// fingerprint covers the suffixes too.
	shape, fingerprint string
	use                gopkg.Use
	needs              []*decl

	slots       []slot
	align       int // in Go
	enumerators []string
}

// A slot is a field of a Go struct: one member, or bytes that hold members.
type slot struct {
	offset, size int
	// raw names the bytes. It is empty when the only member is an ordinary field.
	raw     string
	members []member
}

// A member is a named field of a struct or union, or of an anonymous one within
// it. Its Offset is from the start of the outermost.
type member struct {
	parser.Field
	goName   string
	accessor bool
}

// selector is what follows a dot to read the member.
func (m member) selector() string {
	if m.accessor {
		return m.goName + "()"
	}
	return m.goName
}

func (d *decl) members() []member {
	var all []member
	for _, s := range d.slots {
		all = append(all, s.members...)
	}
	return all
}

// origin is where the declaration came from, with no path of this machine.
func (d *decl) origin() string {
	pos := d.pos
	pos.File = path.Base(pos.File)
	return pos.String()
}

// wording is a hash of all that goes into the declaration's comments.
func (d *decl) wording() string {
	words := []string{d.origin(), d.what}
	if d.typ != nil {
		words = append(words, d.typ.Doc)
		for _, e := range d.typ.Enumerators {
			words = append(words, e.Doc)
		}
	}
	for _, m := range d.members() {
		words = append(words, m.Name, m.Doc)
	}
	return hash([]byte(strings.Join(words, "\x00")))[:6]
}

func hash(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// untyped reports a type that pointers can point to but Go cannot spell.
func untyped(t *parser.Type) bool { return t.Kind == parser.Void || t.Kind == parser.Incomplete }

// collect makes the declarations that p needs, each after those that it needs.
func (g *generator) collect(p *program) {
	p.types = map[*parser.Type]*decl{}
	for _, k := range p.kernels {
		for i, param := range k.Params {
			g.visit(p, param.Type, exported(k.Name)+exported(naturalParam(param.Name, i)))
		}
	}
	enumerators := map[string]bool{}
	for _, d := range p.decls {
		for _, e := range d.typ.Enumerators {
			enumerators[e.Name] = true
		}
	}
	for _, c := range p.consts {
		if !enumerators[c.Name] {
			p.decls = append(p.decls, &decl{
				program: p, value: c, pos: c.Pos, key: c.Name, what: "constant " + c.Name,
				base: g.names.rename(&p.Program, constName(c.Name), c.Name), shape: constLiteral(c),
			})
		}
	}
}

// visit returns the declaration that spelling t needs, if any. A type that has
// no name in C is given unnamed.
func (g *generator) visit(p *program, t *parser.Type, unnamed string) *decl {
	for t.Kind == parser.Array {
		t = t.Elem
	}
	if d, ok := p.types[t]; ok || t.Kind != parser.Struct && t.Kind != parser.Union && t.Kind != parser.Enum {
		return d
	}
	if len(t.Enumerators) > 0 {
		// A typedef that realigns an enum copies it, but its constants exist once.
		if d := g.enums[enumKey{p, t.Enumerators[0].Name}]; d != nil {
			p.types[t] = d
			return d
		}
	}
	d := &decl{program: p, typ: t, pos: t.Pos, key: unnamed, align: 1}
	if t.Name != "" {
		d.key = t.Name
	} else if t.Tag != "" {
		d.key = t.Tag
	}
	d.what = t.Kind.String() + " " + d.key
	d.base = g.types.rename(&p.Program, exported(d.key), d.key, t.Tag)
	shape := fmt.Appendf(nil, "%s %d", t.Kind, t.Size)
	if t.Kind == parser.Enum {
		d.align = t.Size
		shape = fmt.Append(shape, t.Elem.Kind)
		for _, e := range t.Enumerators {
			name := g.names.rename(&p.Program, constName(e.Name), e.Name)
			d.enumerators = append(d.enumerators, name)
			shape = fmt.Appendf(shape, ";%s=%d", name, e.Value)
			g.enums[enumKey{p, t.Enumerators[0].Name}] = d
		}
	} else {
		g.layOut(d, t, 0)
		g.checkMembers(d)
		for _, m := range d.members() {
			shape = fmt.Appendf(shape, ";%s@%d %s", m.selector(), m.Offset, p.shapeOf(m.Type))
		}
	}
	d.shape = hash(shape)
	p.types[t] = d
	p.decls = append(p.decls, d)
	return d
}

type enumKey struct {
	program *program
	first   string
}

func (p *program) shapeOf(t *parser.Type) string {
	if t.Kind == parser.Array {
		return "[" + strconv.Itoa(t.Len) + "]" + p.shapeOf(t.Elem)
	}
	if d := p.types[t]; d != nil {
		return d.base + " " + d.shape
	}
	return t.String()
}

// goAlign returns the alignment that Go gives t's counterpart on a 64-bit host.
func (p *program) goAlign(t *parser.Type) int {
	for t.Kind == parser.Array || t.Kind == parser.Vector {
		t = t.Elem
	}
	if d := p.types[t]; d != nil {
		return d.align
	}
	return t.Size
}

// layOut adds the slots for t, which is d's type or an anonymous member at offset.
func (g *generator) layOut(d *decl, t *parser.Type, offset int) {
	if t.Kind == parser.Union {
		s := slot{offset: offset, size: t.Size, raw: "raw", members: g.overlay(d, t, offset)}
		if len(s.members) == 0 {
			return
		}
		if t != d.typ {
			s.raw += capital(s.members[0].goName)
		}
		d.slots = append(d.slots, s)
		return
	}
	for _, f := range t.Fields {
		switch {
		case f.Type.Size == 0: // Go would pad a struct that ends in such a field
		case f.Name == "":
			g.layOut(d, f.Type, offset+f.Offset)
		default:
			m := g.member(d, f, offset)
			s := slot{offset: m.Offset, size: f.Type.Size}
			// Go aligns every field, and rounds the struct's size up to suit.
			if align := d.program.goAlign(f.Type); m.Offset%align != 0 || d.typ.Size%align != 0 {
				s.raw, m.accessor = "raw"+capital(m.goName), true
			} else {
				d.align = max(d.align, align)
			}
			s.members = []member{m}
			d.slots = append(d.slots, s)
		}
	}
}

// overlay lists the members that share the bytes of a union.
func (g *generator) overlay(d *decl, t *parser.Type, offset int) []member {
	var members []member
	for _, f := range t.Fields {
		switch {
		case f.Type.Size == 0:
		case f.Name == "":
			members = append(members, g.overlay(d, f.Type, offset+f.Offset)...)
		default:
			m := g.member(d, f, offset)
			m.accessor = true
			members = append(members, m)
		}
	}
	return members
}

func (g *generator) member(d *decl, f parser.Field, offset int) member {
	f.Offset += offset
	name := g.types.rename(&d.program.Program, exported(f.Name), d.key+"."+f.Name, d.typ.Tag+"."+f.Name)
	if need := g.visit(d.program, f.Type, d.base+capital(name)); need != nil {
		d.needs = append(d.needs, need)
	}
	return member{Field: f, goName: name}
}

func setter(m member) string { return "Set" + capital(m.goName) }

// checkMembers reports fields and methods of one type that share a Go name.
func (g *generator) checkMembers(d *decl) {
	owners := map[string]member{}
	for _, s := range d.slots {
		for i, m := range s.members {
			names := []string{m.goName}
			if m.accessor {
				names = append(names, setter(m))
			}
			if s.raw != "" && i == 0 {
				names = append(names, s.raw)
			}
			for _, name := range names {
				if old, ok := owners[name]; ok {
					g.at(m.Pos, "field %s of %s and field %s at %s are both %s in Go; rename one with -type %s.%s=NAME",
						m.Name, d.what, old.Name, old.Pos, name, d.key, m.Name)
					break
				}
				owners[name] = m
			}
		}
	}
}

// settle gives the declarations their final names. One keeps its plain name only
// if this run shows that it does not depend on the variant.
func (g *generator) settle() {
	variants := map[string]bool{}
	first := map[string]*decl{}
	varies := map[string]bool{}
	for _, p := range g.programs {
		variants[p.Variant] = true
		for _, d := range p.decls {
			if old, ok := first[d.base]; !ok {
				first[d.base] = d
			} else if old.shape != d.shape && old.program.Variant != p.Variant {
				varies[d.base] = true
			}
		}
	}
	for _, p := range g.programs {
		p.values = map[string]namedValue{}
		for _, d := range p.decls {
			suffix := ""
			if len(variants) == 1 || varies[d.base] || slices.ContainsFunc(d.needs, func(n *decl) bool { return n.name != n.base }) {
				suffix = p.suffix()
			}
			d.name = d.base + suffix
			text := fmt.Append(nil, d.name, " ", d.shape)
			for _, n := range d.needs {
				text = fmt.Append(text, " ", n.fingerprint)
			}
			d.fingerprint = hash(text)
			d.use = gopkg.Use{Fingerprint: d.fingerprint, File: path.Base(d.pos.File), Wording: d.wording()}
			if d.value != nil {
				v := namedValue{goName: d.name, value: goValue(d.value)}
				p.values[d.key], p.values[d.base] = v, v
			}
			for i, base := range d.enumerators {
				d.enumerators[i] += suffix
				e := d.typ.Enumerators[i]
				v := namedValue{goName: d.enumerators[i], value: enumValue(d.typ, e), typed: true}
				p.values[e.Name], p.values[base] = v, v
			}
		}
	}
}

func enumValue(t *parser.Type, e parser.Enumerator) constant.Value {
	if t.Elem.Kind == parser.ULong {
		return constant.MakeUint64(uint64(e.Value))
	}
	return constant.MakeInt64(e.Value)
}

// constLiteral spells a constant in Go. A float gets the fewest digits that
// give the same value in its own type.
func constLiteral(c *parser.Const) string {
	switch c.Value.Kind() {
	case constant.String:
		return strconv.Quote(constant.StringVal(c.Value))
	case constant.Float:
		f, _ := constant.Float64Val(c.Value)
		if c.Type.Kind == parser.Double {
			return floatLiteral(f, 64)
		}
		return floatLiteral(f, 32)
	}
	return c.Value.ExactString()
}

// goValue is the value of the Go constant that constLiteral spells.
func goValue(c *parser.Const) constant.Value {
	if c.Value.Kind() != constant.Float {
		return c.Value
	}
	f, _ := strconv.ParseFloat(constLiteral(c), 64)
	return constant.MakeFloat64(f)
}
