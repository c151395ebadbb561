package emit

import (
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/gen/internal/gopkg"
	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
)

// addVariantSuffixes gives the declarations their final names. One keeps its
// plain name only if this run shows that it is the same in all variants. A run
// with one variant cannot show that, since other runs may hold the others.
func (g *generator) addVariantSuffixes() {
	variants := map[string]bool{}
	first := map[string]*decl{}
	differs := map[string]bool{}
	for _, p := range g.programs {
		variants[p.Variant] = true
		for _, d := range p.decls {
			if old, ok := first[d.baseName]; !ok {
				first[d.baseName] = d
			} else if old.shape != d.shape && old.program.Variant != p.Variant {
				differs[d.baseName] = true
			}
		}
	}
	hasSuffix := func(d *decl) bool { return d.name != d.baseName }
	for _, p := range g.programs {
		for _, d := range p.decls {
			suffix := ""
			if len(variants) == 1 || differs[d.baseName] || slices.ContainsFunc(d.needs, hasSuffix) {
				suffix = p.Suffix()
			}
			d.setSuffix(suffix)
		}
	}
}

// setSuffix sets the declaration's name, and all that depends on it.
func (d *decl) setSuffix(suffix string) {
	d.name = d.baseName + suffix
	text := fmt.Append(nil, d.name, " ", d.shape)
	for _, need := range d.needs {
		text = fmt.Append(text, " ", need.fingerprint)
	}
	d.fingerprint = hash(text)
	d.use = gopkg.Use{Fingerprint: d.fingerprint, File: d.sourceFile(), Line: d.pos.Line, Col: d.pos.Col, Comments: d.commentsHash()}

	if d.value != nil {
		d.program.addValue(d.baseName, &namedValue{cName: d.cName, goName: d.name, value: bind.GoValue(d.value)})
	}
	for i, baseName := range d.enumerators {
		d.enumerators[i] += suffix
		e := d.typ.Enumerators[i]
		d.program.addValue(baseName, &namedValue{cName: e.Name, goName: d.enumerators[i], value: describe.EnumValue(d.typ, e), isEnumerator: true})
	}
}

// addValue lets the program's directives name v.
func (p *program) addValue(baseName string, v *namedValue) {
	p.values[v.cName] = v
	p.valuesByGoName[baseName] = v
}
