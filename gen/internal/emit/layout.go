package emit

import (
	"cmp"
	"fmt"
	"go/token"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/goname"
)

// A goField is a field of a generated Go struct. It is either one member of the
// C type, or an array of bytes for members that Go cannot lay out: those of a
// union, and misaligned ones.
type goField struct {
	offset, size int
	// bytesName names the array of bytes. It is empty for an ordinary field. It is exported,
	// or encoders such as JSON's would drop the members.
	bytesName string
	members   []member
}

// A member is a named field of a struct or union, or of an anonymous one within
// it. Its Offset is from the start of the outermost.
type member struct {
	clc.Field
	goName string
	// hasAccessors is set if Go reaches it through a getter and a setter.
	hasAccessors bool
}

func (m member) setterName() string { return "Set" + goname.Capitalize(m.goName) }

func (d *decl) members() []member {
	var all []member
	for _, f := range d.fields {
		all = append(all, f.members...)
	}
	return all
}

// goAlign returns the alignment that Go gives t's counterpart on a 64-bit host.
func (p *program) goAlign(t *clc.Type) int {
	for t.Kind == clc.Array || t.Kind == clc.Vector && p.types[t] == nil {
		t = t.Elem
	}
	if d := p.types[t]; d != nil {
		return d.goAlign
	}
	return t.Size
}

// layOut adds the Go fields for t, which is d's type or an anonymous member at offset.
func (g *generator) layOut(d *decl, t *clc.Type, offset int) {
	if t.Kind == clc.Union {
		g.layOutUnion(d, t, offset)
		return
	}
	for _, f := range t.Fields {
		switch {
		case f.Type.Size == 0: // Go would pad a struct that ends in such a field.
		case f.Name == "":
			g.layOut(d, f.Type, offset+f.Offset)
		default:
			d.addField(g.newMember(d, f, offset))
		}
	}
}

// addField adds the Go field for a member of a struct.
func (d *decl) addField(m member) {
	field := goField{offset: m.Offset, size: m.Type.Size}
	// Go aligns every field, and rounds the struct's size up to suit.
	if align := d.program.goAlign(m.Type); m.Offset%align == 0 && d.typ.Size%align == 0 {
		d.goAlign = max(d.goAlign, align)
	} else {
		field.bytesName = "Raw" + goname.Capitalize(m.goName)
		m.hasAccessors = true
	}
	field.members = []member{m}
	d.fields = append(d.fields, field)
}

func (g *generator) layOutUnion(d *decl, t *clc.Type, offset int) {
	field := goField{offset: offset, size: t.Size, bytesName: "Raw", members: g.unionMembers(d, t, offset)}
	if len(field.members) == 0 {
		return
	}
	if t != d.typ { // A struct may hold several anonymous unions.
		field.bytesName += goname.Capitalize(field.members[0].goName)
	}
	d.fields = append(d.fields, field)
}

// unionMembers lists the members that share the bytes of a union.
func (g *generator) unionMembers(d *decl, t *clc.Type, offset int) []member {
	var members []member
	for _, f := range t.Fields {
		switch {
		case f.Type.Size == 0:
		case f.Name == "":
			members = append(members, g.unionMembers(d, f.Type, offset+f.Offset)...)
		default:
			m := g.newMember(d, f, offset)
			m.hasAccessors = true
			members = append(members, m)
		}
	}
	return members
}

// newMember names a member of d, and declares its type.
func (g *generator) newMember(d *decl, f clc.Field, offset int) member {
	f.Offset += offset
	name := g.fieldName(d.program, d.typ, d.cName, f.Name, goname.Exported(f.Name))
	if need := g.declFor(d.program, f.Type, d.baseName+goname.Capitalize(name)); need != nil && need.own == nil {
		d.needs = append(d.needs, need)
	}
	return member{Field: f, goName: name}
}

// fieldName returns the name that -type gives a member of owner, or else fallback.
func (g *generator) fieldName(p *program, owner *clc.Type, ownerName, member, fallback string) string {
	name := g.typeRules.Rename(&p.Input, fallback, ownerName+"."+member, owner.Tag+"."+member)
	if name != fallback && !token.IsIdentifier(name) {
		g.faults = append(g.faults, fmt.Errorf("-type %s.%s=%s: a field takes a name, and not a type", cmp.Or(ownerName, owner.Tag), member, name))
	}
	return name
}

// indexMembers fills in d.membersByName, and reports the fields and methods that
// share a Go name.
func (g *generator) indexMembers(d *decl) {
	owners := map[string]member{}
	d.membersByName = map[string]member{}
	for _, field := range d.fields {
		for _, m := range field.members {
			d.membersByName[m.goName] = m
			names := []string{m.goName}
			if m.hasAccessors {
				names = append(names, m.setterName())
			}
			for _, name := range names {
				if old, ok := owners[name]; ok {
					g.faults.At(m.Pos, "field %s of %s and field %s at %s are both %s in Go; rename one with -type %s.%s=NAME",
						m.Name, d.description, old.Name, old.Pos, name, d.cName, m.Name)
					break
				}
				owners[name] = m
			}
		}
	}
	// The user did not choose the names of the bytes, so those give way.
	namer := goname.Namer{Suffix: "Bytes", Taken: func(name string) bool { return owners[name].goName != "" }}
	for i := range d.fields {
		if field := &d.fields[i]; field.bytesName != "" {
			field.bytesName = namer.Next(field.bytesName)
			owners[field.bytesName] = field.members[0]
		}
	}
	// One member's name in C takes precedence over another's in Go.
	for _, m := range d.members() {
		d.membersByName[m.Name] = m
	}
}
