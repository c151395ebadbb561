package emit

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/goname"
)

// A goField is a field of a generated Go struct. It is either one member of the
// C type, or an array of bytes for members that Go cannot lay out: those of a
// union, and misaligned ones.
type goField struct {
	offset, size int
	// bytesName names the array of bytes. It is empty for an ordinary field.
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
	for t.Kind == clc.Array || t.Kind == clc.Vector {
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
		field.bytesName = "raw" + goname.Capitalize(m.goName)
		m.hasAccessors = true
	}
	field.members = []member{m}
	d.fields = append(d.fields, field)
}

func (g *generator) layOutUnion(d *decl, t *clc.Type, offset int) {
	field := goField{offset: offset, size: t.Size, bytesName: "raw", members: g.unionMembers(d, t, offset)}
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
	name := g.typeRules.Rename(&d.program.Input, goname.Exported(f.Name), d.cName+"."+f.Name, d.typ.Tag+"."+f.Name)
	if need := g.declFor(d.program, f.Type, d.baseName+goname.Capitalize(name)); need != nil {
		d.needs = append(d.needs, need)
	}
	return member{Field: f, goName: name}
}

// indexMembers fills in d.membersByName, and reports the fields and methods that
// share a Go name.
func (g *generator) indexMembers(d *decl) {
	owners := map[string]member{}
	d.membersByName = map[string]member{}
	for _, field := range d.fields {
		for i, m := range field.members {
			d.membersByName[m.goName] = m
			names := []string{m.goName}
			if m.hasAccessors {
				names = append(names, m.setterName())
			}
			if field.bytesName != "" && i == 0 {
				names = append(names, field.bytesName)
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
	// One member's name in C takes precedence over another's in Go.
	for _, m := range d.members() {
		d.membersByName[m.Name] = m
	}
}
