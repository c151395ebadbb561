package emit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/goname"
)

// A genericProgram is what -generic adds for the variants of one program.
type genericProgram struct {
	variants []*program
	kernels  []*genericKernel
	// goName names the function that returns a variant's *rt.Program, and typeArgs
	// chooses it. typeArgs is nil if there is no such function.
	goName   string
	typeArgs variantTypes
}

// A genericKernel is a function that calls one variant of a kernel, chosen by a type.
type genericKernel struct {
	unifier
	goName   string
	variants []variantKernel
	// paramTypes gives each parameter in Go, and differs those that depend on the type parameter.
	paramTypes []jen.Code
	differs    []bool
	// err says why the kernel can have no such function.
	err error
}

// A variantKernel is one of a program's Kernels.
type variantKernel struct {
	program *program
	index   int
}

func (k variantKernel) params() []clc.Param { return k.program.goParams(k.index) }

// baseName returns its Go name without the variant's suffix.
func (k variantKernel) baseName() string {
	return strings.TrimSuffix(k.program.Kernels[k.index].GoName, k.program.Suffix())
}

// planGenerics decides which structs, kernels and programs get a generic form.
func (g *generator) planGenerics() {
	source := func(p *program) string { return fmt.Sprintf("%q %q", p.Name, p.Sources) }
	programs := groupBy(g.programs, source)
	g.typeParam = g.chooseTypeParam()
	g.addGenericStructs()
	var all []*genericKernel
	for _, variants := range programs {
		p := &genericProgram{variants: variants, goName: goname.Exported(variants[0].Name) + "Program"}
		var kernels []variantKernel
		for _, v := range variants {
			for i := range v.Kernels {
				kernels = append(kernels, variantKernel{v, i})
			}
		}
		for _, same := range groupBy(kernels, variantKernel.baseName) {
			k := &genericKernel{unifier: unifier{typeParam: g.typeParam}, goName: same[0].baseName(), variants: same}
			k.err = k.unifyParams()
			p.kernels = append(p.kernels, k)
		}
		all = append(all, p.kernels...)
		g.generics = append(g.generics, p)
	}
	ofRun := commonestTypeArgs(all)
	for _, p := range g.generics {
		if p.typeArgs = commonestTypeArgs(p.kernels); p.typeArgs == nil {
			p.typeArgs, _ = ofRun.of(p.variants) // If that fails, each of its kernels says why.
		}
		// Generic code must also be able to call a kernel whose parameters are the same in
		// all variants, as in Clear[T](q, flags). That takes the types of its neighbors.
		for _, k := range p.kernels {
			if k.err == nil && k.typeArgs == nil {
				k.typeArgs, k.err = p.typeArgs.of(collect(k.variants, func(v variantKernel) *program { return v.program }))
			}
		}
	}
}

// chooseTypeParam returns a name for type parameters that hides no generated type or function.
func (g *generator) chooseTypeParam() string {
	taken := map[string]bool{}
	for _, p := range g.programs {
		for _, d := range p.decls {
			taken[d.baseName], taken[d.name] = true, true
		}
		for _, d := range p.ownTypes {
			taken[d.baseName] = true
		}
		for _, k := range p.Kernels {
			taken[k.GoName] = true
		}
	}
	namer := goname.Namer{Suffix: "ype", Taken: func(name string) bool { return taken[name] }} // T, Type, Type2…
	return namer.Next("T")
}

// unifyParams finds the types of the parameters.
func (k *genericKernel) unifyParams() error {
	first := k.variants[0]
	switch {
	case len(k.variants) == 1:
		return fmt.Errorf("only variant %s has it", first.program.Variant)
	case !allEqual(k.variants, func(v variantKernel) int { return len(v.params()) }):
		return errors.New("its variants have different numbers of parameters")
	}
	for i, param := range first.params() {
		place := "parameter " + first.program.Spec.Kernels[first.index].Params[i].Name
		if !allEqual(k.variants, func(v variantKernel) string { return v.params()[i].Name }) {
			return fmt.Errorf("%s has another name in some variant, and so may mean something else", place)
		}
		if !allEqual(k.variants, func(v variantKernel) paramForm { return formOf(v.params()[i]) }) {
			return fmt.Errorf("%s takes another sort of argument in some variant", place)
		}
		types := variantTypes(collect(k.variants, func(v variantKernel) variantType { return variantType{v.program, elementOf(v.params()[i])} }))
		element, err := k.unify(types, place)
		if err != nil {
			return err
		}
		k.paramTypes = append(k.paramTypes, formOf(param).of(element))
		k.differs = append(k.differs, !allEqual(types, variantType.key))
	}
	return nil
}

// commonestTypeArgs returns the types that choose among the variants of most kernels, or nil.
// It prefers types that cover more variants.
func commonestTypeArgs(kernels []*genericKernel) variantTypes {
	kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *genericKernel) bool { return k.err != nil || k.typeArgs == nil })
	var best variantTypes
	count := 0
	for _, same := range groupBy(kernels, func(k *genericKernel) string { return k.typeArgs.key() }) {
		if types := same[0].typeArgs; len(types) > len(best) || len(types) == len(best) && len(same) > count {
			best, count = types, len(same)
		}
	}
	return best
}

// of returns the types that stand for the variants of some programs.
func (types variantTypes) of(programs []*program) (variantTypes, error) {
	var chosen variantTypes
	for _, p := range programs {
		i := slices.IndexFunc(types, func(t variantType) bool { return t.program.Variant == p.Variant })
		if i < 0 {
			return nil, fmt.Errorf("neither its parameters nor another kernel's have a type that stands for variant %s", p.Variant)
		}
		chosen = append(chosen, types[i])
	}
	return chosen, nil
}

// claimGeneric claims the names of p's generic functions.
func (g *generator) claimGeneric(p *genericProgram) {
	first := p.variants[0]
	if p.typeArgs != nil {
		g.claim(first, p.goName, first.position(), "the generic function for program "+first.Name, "name the program with -program NAME")
	}
	for _, k := range p.kernels {
		if k.err != nil {
			continue
		}
		v := k.variants[0]
		kernel := v.program.Kernels[v.index]
		advice := fmt.Sprintf("rename one with //clbindgen:name or -name %s%s=NAME", g.filePrefix(v.program), kernel.Name)
		if g.claim(v.program, k.goName, kernel.Pos, "the generic function for kernel "+kernel.Name, advice) && k.hasArgsStruct() {
			g.claim(v.program, k.goName+"Args", kernel.Pos, "the generic arguments of kernel "+kernel.Name, advice)
		}
	}
}

func (k *genericKernel) hasArgsStruct() bool {
	return slices.ContainsFunc(k.variants, func(v variantKernel) bool { return v.program.Kernels[v.index].ArgsStruct })
}

// genericNotes says, for each kernel that has no generic function, why not.
func (g *generator) genericNotes() []string {
	var notes []string
	for _, p := range g.generics {
		for _, k := range p.kernels {
			if v := k.variants[0]; k.err != nil {
				kernel := v.program.Kernels[v.index]
				notes = append(notes, fmt.Sprintf("%s: kernel %s has no generic function: %v", kernel.Pos, kernel.Name, k.err))
			}
		}
	}
	return notes
}
