package emit

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A signature is the declaration of a launch function.
type signature struct {
	name string
	// typeParam and constraint are set for a generic function.
	typeParam  string
	constraint jen.Code
	// needsSize is set if the caller must give the work size.
	needsSize bool
	// paramNames and paramTypes give each of the kernel's parameters in Go, and
	// fieldNames names them in a struct of arguments.
	paramNames, fieldNames []string
	paramTypes             []jen.Code
}

// declare returns the function.
func (s *signature) declare(body ...jen.Code) jen.Code {
	return jen.Func().Id(s.name).Add(s.typeParams(), s.params()).Error().Block(body...)
}

// typeParams returns what follows the name where the function or its struct is declared.
func (s *signature) typeParams() jen.Code {
	if s.typeParam == "" {
		return jen.Null()
	}
	return jen.Types(jen.Id(s.typeParam).Add(s.constraint))
}

// typeArgs returns what follows the name where the function or its struct is used.
func (s *signature) typeArgs() jen.Code {
	if s.typeParam == "" {
		return jen.Null()
	}
	return jen.Types(jen.Id(s.typeParam))
}

// queueType is the type of the parameter q. Only an rt.Launch carries a work size.
func (s *signature) queueType() jen.Code {
	if s.needsSize {
		return rt("Launch")
	}
	return rt("Target")
}

// params returns the function's parameters. Neighbors of one type share it, as
// in "w, h int32", as long as they fit on a line.
func (s *signature) params() jen.Code {
	groups := []jen.Code{jen.Id("q").Add(s.queueType())}
	typeTexts := compactTexts(s.paramTypes)
	for i := 0; i < len(s.paramNames); {
		typ, typeText := s.paramTypes[i], typeTexts[i]
		names := []jen.Code{jen.Id(s.paramNames[i])}
		width := len(s.paramNames[i]) + len(" ") + len(typeText)
		for i++; i < len(s.paramNames) && width+len(s.paramNames[i]) < lineWidth && typeTexts[i] == typeText; i++ {
			names = append(names, jen.Id(s.paramNames[i]))
			width += len(", ") + len(s.paramNames[i])
		}
		groups = append(groups, jen.List(names...).Add(typ))
	}
	blanksBeforeTypes := len(groups)
	used := len(s.name) + blanksBeforeTypes
	if s.typeParam != "" {
		used += len(compactText(s.typeParams()))
	}
	return wrappedList(used, groups)
}

// addArgsStruct adds the struct of named arguments, whose method calls the function.
func (s *signature) addArgsStruct(f file) {
	var fields []jen.Code
	args := []jen.Code{jen.Id("q")}
	for i, name := range s.fieldNames {
		fields = append(fields, jen.Id(name).Add(s.paramTypes[i]))
		args = append(args, jen.Id("args").Dot(name))
	}
	structName := s.name + "Args"
	f.add(fmt.Sprintf("%s holds the arguments of [%s] by name.", structName, s.name),
		jen.Type().Id(structName).Add(s.typeParams()).Struct(fields...))
	f.add(fmt.Sprintf("Launch calls [%s] with these arguments.", s.name),
		jen.Func().Params(jen.Id("args").Id(structName).Add(s.typeArgs())).Id("Launch").Params(jen.Id("q").Add(s.queueType())).Error().Block(
			jen.Return(jen.Id(s.name).Add(s.typeArgs(), wrappedList(len(s.name), args)))))
}

// A paramForm is the Go type of a parameter, apart from the type of its value or elements.
type paramForm struct {
	// kind is never spec.Constant, which is like spec.Global in Go.
	kind spec.Kind
	// anyBuffer is set for a pointer to global memory that Go has no type for.
	anyBuffer bool
}

func formOf(param clc.Param) paramForm {
	kind := describe.Param(param, 0).Kind
	if kind == spec.Constant {
		kind = spec.Global
	}
	return paramForm{kind, kind == spec.Global && isOpaque(param.Type)}
}

// of returns the Go type of a parameter that has this form, given that of its [elementOf].
func (f paramForm) of(element jen.Code) jen.Code {
	switch {
	case f.anyBuffer:
		return rt("Mem")
	case f.kind == spec.Value:
		return element
	case f.kind == spec.Local:
		return rt("Local").Types(element)
	case f.kind == spec.Global:
		return jen.Op("*").Add(rt("Buffer")).Types(element)
	}
	return jen.Op("*").Add(rt(kindNames[f.kind]))
}

// untyped stands for every type that is opaque. Its Go counterpart is byte.
var untyped = &clc.Type{Kind: clc.Void}

// goParams returns the parameters of one of p's kernels as Go sees them: one that a directive
// has made untyped points to void.
func (p *program) goParams(kernel int) []clc.Param {
	params := slices.Clone(p.Kernels[kernel].Params)
	for i := range params {
		if p.Spec.Kernels[kernel].Params[i].Untyped {
			params[i].Type = untyped
		}
	}
	return params
}

// elementOf returns the type of a parameter's value or elements.
func elementOf(param clc.Param) *clc.Type {
	if isOpaque(param.Type) {
		return untyped
	}
	return param.Type
}

// isOpaque reports whether t is void or a struct that is never defined. A
// pointer can point to those, but Go has no type for them.
func isOpaque(t *clc.Type) bool { return t.Kind == clc.Void || t.Kind == clc.Incomplete }
