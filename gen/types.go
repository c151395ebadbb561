package gen

import (
	"fmt"
	"path"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/gopkg"
	"github.com/clbindgen/clbindgen/parser"
)

var scalarNames = map[parser.Kind]string{
	parser.Bool: "bool", parser.Char: "int8", parser.UChar: "uint8", parser.Short: "int16", parser.UShort: "uint16",
	parser.Int: "int32", parser.UInt: "uint32", parser.Long: "int64", parser.ULong: "uint64",
	parser.Float: "float32", parser.Double: "float64",
}

// goType spells the Go counterpart of t, which has the same size.
func (f *file) goType(p *program, t *parser.Type) string {
	switch t.Kind {
	case parser.Half:
		return f.qualify(rtPath, "Half")
	case parser.Vector:
		return f.qualify(rtPath, "Vec"+strconv.Itoa(t.Len)) + "[" + f.goType(p, t.Elem) + "]"
	case parser.Array:
		return "[" + strconv.Itoa(t.Len) + "]" + f.goType(p, t.Elem)
	case parser.Struct, parser.Union, parser.Enum:
		return p.types[t].name
	}
	return scalarNames[t.Kind]
}

// shared adds d, and the stamp that ends it.
func (f *file) shared(d *decl) {
	from := "from " + oneLine(path.Base(d.pos.File))
	if d.value != nil {
		f.add(fmt.Sprintf("%s is %s, %s.", d.name, d.key, from), jen.Const().Id(d.name).Op("=").Id(constLiteral(d.value)))
	} else {
		what := "the " + d.what
		if d.typ.Name+d.typ.Tag == "" {
			what = "an unnamed " + d.typ.Kind.String()
		}
		doc := paragraphs(fmt.Sprintf("%s is %s, %s.", d.name, what, from), d.typ.Doc)
		if d.typ.Kind == parser.Enum {
			f.enum(d, doc)
		} else {
			f.record(d, doc)
		}
	}
	f.add("Bindings made for another "+d.name+" do not find this.", jen.Const().Id(gopkg.Stamp(d.name, d.fingerprint)).Op("=").Lit(d.origin()))
}

// commented starts an element of a group with the user's comment, if there is one.
func commented(g *jen.Group, doc string) {
	if text := lineComment(doc); text != "" {
		g.Id(text)
	}
}

func (f *file) enum(d *decl, doc string) {
	f.add(doc, jen.Type().Id(d.name).Id(scalarNames[d.typ.Elem.Kind]))
	f.add("The values of "+d.name+".", jen.Const().DefsFunc(func(g *jen.Group) {
		for i, e := range d.typ.Enumerators {
			commented(g, e.Doc)
			g.Id(d.enumerators[i]).Id(d.name).Op("=").Id(enumValue(d.typ, e).ExactString())
		}
	}))
}

func bytesOf(n int) *jen.Statement { return jen.Index(jen.Lit(n)).Byte() }

// record adds a struct or union, with its accessors and its layout checks.
func (f *file) record(d *decl, doc string) {
	equal := func(want int, got jen.Code) jen.Code {
		return jen.Id("_").Index(jen.Lit(want)).Struct().Op("=").Index(got).Struct().Values()
	}
	fields := []jen.Code{jen.Id("_").Id(f.qualify("structs", "HostLayout"))}
	checks := []jen.Code{equal(d.typ.Size, f.unsafe("Sizeof").Call(jen.Id(d.name).Values()))}
	end := 0
	pad := func(to int) {
		if to > end {
			fields = append(fields, jen.Id("_").Add(bytesOf(to-end)))
		}
	}
	for _, s := range d.slots {
		pad(s.offset)
		name, typ := s.raw, bytesOf(s.size)
		if m := s.members[0]; s.raw == "" {
			name, typ = m.goName, jen.Id(f.goType(d.program, m.Type))
			if text := lineComment(m.Doc); text != "" {
				fields = append(fields, jen.Id(text))
			}
		}
		fields = append(fields, jen.Id(name).Add(typ))
		checks = append(checks, equal(s.offset, f.unsafe("Offsetof").Call(jen.Id(d.name).Values().Dot(name))))
		end = s.offset + s.size
	}
	pad(d.typ.Size)
	f.add(doc, jen.Type().Id(d.name).Struct(fields...))
	for _, s := range d.slots {
		for _, m := range s.members {
			if m.accessor {
				f.accessors(d, s, m)
			}
		}
	}
	f.add("These compile only if Go lays "+d.name+" out as OpenCL does.", jen.Var().Defs(checks...))
}

// accessors adds a getter and a setter. They move bytes, which may be misaligned,
// and do so without the built-in copy, which many packages shadow.
func (f *file) accessors(d *decl, s slot, m member) {
	typ, start := f.goType(d.program, m.Type), m.Offset-s.offset
	asBytes := func(x jen.Code) *jen.Statement {
		return jen.Op("*").Parens(jen.Op("*").Add(bytesOf(m.Type.Size))).Call(x)
	}
	stored := jen.Id("s").Dot(s.raw)
	if m.Type.Size != s.size {
		stored = asBytes(stored.Index(jen.Lit(start), jen.Empty()))
	}
	value := asBytes(f.unsafe("Pointer").Call(jen.Op("&").Id("v")))
	get := []jen.Code{jen.Var().Id("v").Id(typ), jen.Add(value).Op("=").Add(stored), jen.Return(jen.Id("v"))}
	if m.Type.Kind == parser.Bool { // another member may have left any byte here
		get = []jen.Code{jen.Return(jen.Id("s").Dot(s.raw).Index(jen.Lit(start)).Op("!=").Lit(0))}
	}
	f.add(paragraphs(fmt.Sprintf("%s returns the member %s.", m.goName, m.Name), m.Doc),
		jen.Func().Params(jen.Id("s").Id(d.name)).Id(m.goName).Params().Id(typ).Block(get...))
	f.add(fmt.Sprintf("%s sets the member %s.", setter(m), m.Name),
		jen.Func().Params(jen.Id("s").Op("*").Id(d.name)).Id(setter(m)).Params(jen.Id("v").Id(typ)).Block(jen.Add(stored).Op("=").Add(value)))
}
