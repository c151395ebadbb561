package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/goname"
)

// addGeneric adds the generic functions of a program.
func (g *generator) addGeneric(f file, p *genericProgram) {
	if p.typeArgs != nil {
		g.addGenericProgram(f, p)
	}
	for _, k := range p.kernels {
		if k.err == nil {
			g.addGenericKernel(f, k)
			continue
		}
		f.code.Line()
		f.code.Comment(lineComment(wrap(fmt.Sprintf("There is no generic %s: %v.", k.goName, k.err))))
		f.code.Line()
	}
}

// addGenericProgram adds the function that returns a variant's program.
func (g *generator) addGenericProgram(f file, p *genericProgram) {
	names := collect(p.typeArgs, func(t variantType) string {
		return goname.Exported(p.variants[0].Name) + t.program.Suffix() + "Program"
	})
	results := codeForEach(names, jen.Id)
	f.add(wrap(p.goName+" returns "+choicesDoc(names, p.typeArgs)+"."),
		jen.Func().Id(p.goName).Types(jen.Id(g.typeParam).Add(p.typeArgs.constraint())).Params().Op("*").Add(rt("Program")).
			Block(g.typeSwitch(p.typeArgs, results)))
}

// addGenericKernel adds the generic function, and the generic struct of arguments if
// the kernel has one. The function only calls a variant's own, which has the work size
// and the checks.
func (g *generator) addGenericKernel(f file, k *genericKernel) {
	variants := collect(k.variants, func(v variantKernel) *launcher { return g.newLauncher(v.program, v.index) })
	s := signature{
		name:       k.goName,
		typeParam:  k.typeParam,
		constraint: k.typeArgs.constraint(),
		needsSize:  slices.ContainsFunc(variants, func(l *launcher) bool { return l.needsSize }),
		paramTypes: k.paramTypes,
		fieldNames: variants[0].fieldNames,
	}
	s.paramNames = goname.Distinct(variants[0].paramNames, func(name string) bool {
		return name == k.typeParam || g.pkg.generatedNow(name) || slices.ContainsFunc(variants, func(l *launcher) bool { return g.hidesOwnType(l.program, name) })
	})
	calls := codeForEach(variants, func(l *launcher) *jen.Statement {
		args := []jen.Code{jen.Id("q")}
		for i, name := range s.paramNames {
			if k.differs[i] {
				args = append(args, g.asInterface(jen.Id(name)).Assert(l.paramTypes[i]))
			} else {
				args = append(args, jen.Id(name))
			}
		}
		return jen.Id(l.GoName).Add(wrappedList(len(l.GoName), args))
	})
	f.add(genericDoc(k, variants), s.declare(g.typeSwitch(k.typeArgs, calls)))
	if k.hasArgsStruct() {
		s.addArgsStruct(f)
	}
}

// typeSwitch returns a statement that returns the result for the type argument. The
// compiler keeps its interfaces off the heap, since none outlives its expression.
func (g *generator) typeSwitch(typeArgs variantTypes, results []jen.Code) jen.Code {
	nilPointer := jen.Parens(jen.Op("*").Id(g.typeParam)).Call(jen.Nil())
	return jen.Switch(g.asInterface(nilPointer).Assert(jen.Type())).BlockFunc(func(cases *jen.Group) {
		last := len(typeArgs) - 1
		for i, t := range typeArgs[:last] {
			cases.Case(jen.Op("*").Add(t.code())).Block(jen.Return(results[i]))
		}
		cases.Default().Block(jen.Return(results[last]))
	})
}

// asInterface converts a value to the empty interface.
func (g *generator) asInterface(value jen.Code) *jen.Statement {
	if g.pkg.declares("any") {
		return jen.Interface().Call(value)
	}
	return jen.Any().Call(value)
}

// genericDoc returns the doc comment of a generic function. It has what the variants'
// comments agree on.
func genericDoc(k *genericKernel, variants []*launcher) string {
	first := variants[0]
	names := collect(variants, func(l *launcher) string { return l.GoName })
	calls := "It calls " + choicesDoc(names, k.typeArgs) + "."
	if !slices.Contains(k.differs, true) {
		calls += fmt.Sprintf(" No argument shows the type, so give it: %s[%s](…).", k.goName, k.typeParam)
	}
	summary := first.summary(k.goName)
	if !allEqual(variants, func(l *launcher) string { return l.summary(k.goName) }) {
		summary = fmt.Sprintf("%s launches the kernel %s, whose size or conditions depend on the variant.", k.goName, first.Name)
		if allEqual(variants, (*launcher).sizeDoc) {
			summary = fmt.Sprintf("%s launches the kernel %s over %s.\nIts group or conditions depend on the variant.", k.goName, first.Name, first.sizeDoc())
		}
	}
	return paragraphs(summary, wrap(calls), first.Doc, first.placeDoc()+".")
}

// choicesDoc returns words such as "[ScaleF32] for float32 and [ScaleF64] for float64".
func choicesDoc(names []string, typeArgs variantTypes) string {
	choices := compactTexts(codeForEach(typeArgs, variantType.code))
	for i, name := range names {
		choices[i] = "[" + name + "] for " + choices[i]
	}
	return joinWithAnd(choices)
}
