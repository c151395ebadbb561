package emit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
)

// A genericStruct is a struct with a type parameter, laid out like each variant's
// own struct. Those become aliases of its instances, so one buffer serves both
// generic and plain code.
type genericStruct struct {
	unifier
	// instances holds the struct of each variant, in the order of typeArgs.
	instances []*decl
	// fieldTypes has the type of each goField, and paddings what comes before each,
	// and then what comes after the last.
	fieldTypes []jen.Code
	paddings   []padding
}

// A padding is some values of the type parameter, and then some bytes.
type padding struct{ values, bytes int }

// addGenericStructs declares a generic struct for each struct that differs between
// variants, or else records why there is none.
func (g *generator) addGenericStructs() {
	var suffixed []*decl
	for _, p := range g.programs {
		for _, d := range p.decls {
			if d.typ != nil && d.name != d.baseName {
				suffixed = append(suffixed, d)
			}
		}
	}
	families := map[string][]*decl{}
	for _, d := range suffixed {
		families[d.baseName] = append(families[d.baseName], d)
	}
	for _, d := range suffixed {
		g.makeGeneric(d.baseName, families)
	}
}

// makeGeneric handles the declarations with one base name, after those of their
// members. It takes them out of families, so that each is handled once.
func (g *generator) makeGeneric(baseName string, families map[string][]*decl) {
	family := families[baseName]
	delete(families, baseName)
	if family == nil {
		return
	}
	for _, d := range family {
		for _, need := range d.needs {
			g.makeGeneric(need.baseName, families)
		}
	}
	// Several programs of one variant may have the struct.
	byVariant := groupBy(family, func(d *decl) string { return d.program.Variant })
	s := &genericStruct{unifier: unifier{typeParam: g.typeParam}}
	s.instances = collect(byVariant, func(decls []*decl) *decl { return decls[0] })
	if err := s.layOut(); err != nil {
		for _, d := range family {
			d.notGeneric = err
		}
		return
	}
	// The order of the variants on the command line does not change the type.
	fingerprints := slices.Sorted(slices.Values(collect(s.instances, func(d *decl) string { return d.fingerprint })))
	for i, decls := range byVariant {
		for _, d := range decls {
			generic := *d
			generic.name, generic.generic = baseName, s
			generic.fingerprint = hash([]byte("generic " + strings.Join(fingerprints, " ")))
			generic.use.Fingerprint = generic.fingerprint
			d.instanceOf, d.typeArg = &generic, s.typeArgs[i]
			d.program.decls = append(d.program.decls, &generic)
		}
	}
}

// layOut finds the fields and the padding, or returns why Go cannot express them.
func (s *genericStruct) layOut() error {
	first := s.instances[0]
	switch {
	case slices.ContainsFunc(s.instances, func(d *decl) bool { return d.typ.Kind == clc.Enum }):
		return errors.New("its values differ between the variants")
	case !allEqual(s.instances, (*decl).memberNames):
		return errors.New("its members differ between the variants")
	}
	for i := range first.fields {
		typ, err := s.fieldType(i)
		if err != nil {
			return err
		}
		s.fieldTypes = append(s.fieldTypes, typ)
	}
	if s.typeArgs == nil {
		return errors.New("the variants do not differ in the type of a member")
	}
	for i := range len(first.fields) + 1 {
		pad, ok := s.findPadding(i)
		if !ok {
			return fmt.Errorf("no Go type has the size of the padding after member %s in every variant", first.fields[i-1].members[0].Name)
		}
		s.paddings = append(s.paddings, pad)
	}
	return nil
}

func (d *decl) memberNames() string {
	return fmt.Sprint(collect(d.fields, func(f goField) []string {
		return collect(f.members, func(m member) string { return m.goName })
	}))
}

// fieldType returns the type of field i.
func (s *genericStruct) fieldType(i int) (jen.Code, error) {
	field := s.instances[0].fields[i]
	place := "member " + field.members[0].Name
	if !slices.ContainsFunc(s.instances, func(d *decl) bool { return d.fields[i].bytesName != "" }) {
		return s.unify(collect(s.instances, func(d *decl) variantType { return variantType{d.program, d.fields[i].members[0].Type} }), place)
	}
	// An array's length cannot depend on a type parameter, so the bytes must not differ.
	contents := func(d *decl) string {
		f := d.fields[i]
		return fmt.Sprint(f.bytesName, f.size, collect(f.members, func(m member) string {
			return fmt.Sprint(m.Offset-f.offset, variantType{d.program, m.Type}.key())
		}))
	}
	if !allEqual(s.instances, contents) {
		return nil, fmt.Errorf("%s is in a union or is misaligned, so Go holds it as bytes, and those differ between the variants", place)
	}
	return byteArray(field.size), nil
}

// A gap is the room between two fields of one variant's struct.
type gap struct {
	start, end int
	// nextAlign is the alignment in Go of what starts at end.
	nextAlign int
	// valueSize and valueAlign describe the variant's type argument.
	valueSize, valueAlign int
}

// after returns the offset after so many values of the type argument.
func (g gap) after(values int) int {
	if values == 0 {
		return g.start
	}
	return alignUp(g.start, g.valueAlign) + values*g.valueSize
}

func alignUp(offset, align int) int { return (offset + align - 1) / align * align }

// gapBefore returns, for one instance, the gap before field i or, past the last field, the end.
func (s *genericStruct) gapBefore(i, instance int) gap {
	d, arg := s.instances[instance], s.typeArgs[instance]
	g := gap{end: d.typ.Size, nextAlign: d.goAlign, valueSize: arg.Size, valueAlign: arg.program.goAlign(arg.Type)}
	if i > 0 {
		g.start = d.fields[i-1].offset + d.fields[i-1].size
	}
	if i < len(d.fields) {
		g.end, g.nextAlign = d.fields[i].offset, 1
		if d.fields[i].bytesName == "" {
			g.nextAlign = d.program.goAlign(d.fields[i].members[0].Type)
		}
	}
	return g
}

// maxPaddingValues is far more than the alignment of any vector needs.
const maxPaddingValues = 1024

// findPadding returns the plainest padding that, with Go's own, fills the gap before field i
// in every variant.
func (s *genericStruct) findPadding(i int) (padding, bool) {
	var gaps []gap
	for instance := range s.instances {
		gaps = append(gaps, s.gapBefore(i, instance))
	}
	var fits []padding
	for values := range maxPaddingValues {
		room := math.MaxInt
		for _, g := range gaps {
			room = min(room, g.end-g.after(values))
		}
		if room < 0 {
			break
		}
		for _, pad := range []padding{{values, 0}, {values, room}} {
			misses := func(g gap) bool { return alignUp(g.after(values)+pad.bytes, g.nextAlign) != g.end }
			if !slices.ContainsFunc(gaps, misses) {
				fits = append(fits, pad)
			}
		}
	}
	if len(fits) == 0 {
		return padding{}, false
	}
	return slices.MinFunc(fits, func(a, b padding) int { return a.bytes - b.bytes }), true
}

// addGenericStruct adds the generic struct that d declares, with its accessors.
func (f file) addGenericStruct(d *decl) {
	s := d.generic
	fields := []jen.Code{hostLayout()}
	for i, pad := range s.paddings {
		if pad.values > 0 {
			fields = append(fields, jen.Id("_").Index(jen.Lit(pad.values)).Id(s.typeParam))
		}
		if pad.bytes > 0 {
			fields = append(fields, jen.Id("_").Add(byteArray(pad.bytes)))
		}
		if i < len(s.fieldTypes) {
			fields = append(fields, d.fields[i].declare(s.fieldTypes[i]))
		}
	}
	names := joinWithAnd(collect(s.instances, func(d *decl) string { return "[" + d.name + "]" }))
	f.add(paragraphs(d.doc(), "Its instances are "+names+"."),
		jen.Type().Id(d.name).Types(jen.Id(s.typeParam).Add(s.typeArgs.constraint())).Struct(fields...))
	f.addAllAccessors(d, jen.Id(d.name).Types(jen.Id(s.typeParam)))
}
