package emit

import (
	"fmt"
	"go/constant"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/generator/bind"
	"github.com/clbindgen/clbindgen/internal/generator/goname"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A launcher writes the function that launches one kernel.
type launcher struct {
	*bind.Kernel
	generator *generator
	program   *program
	spec      spec.Kernel
	// kernelVar names the variable that holds the *rt.Kernel.
	kernelVar string
	// paramNames and paramTypes give each of Params in Go.
	paramNames []string
	paramTypes []jen.Code
}

// newLauncher returns the launcher for kernel i of p.
func (g *generator) newLauncher(p *program, i int) *launcher {
	l := &launcher{Kernel: p.Kernels[i], generator: g, program: p, spec: p.Spec.Kernels[i], kernelVar: p.kernelVars[i]}
	// A parameter must not hide anything that the function's body may name.
	inBody := []string{"q", l.kernelVar, g.pkg.importName(rtPath), g.pkg.importName("math")}
	l.paramNames = goname.Distinct(l.preferredNames(), func(name string) bool {
		return slices.Contains(inBody, name) || g.pkg.generatedNow(name)
	})
	for i, param := range l.Params {
		l.paramTypes = append(l.paramTypes, p.paramType(param, l.spec.Params[i].Kind))
	}
	return l
}

func (l *launcher) preferredNames() []string {
	names := make([]string, len(l.Params))
	for i, param := range l.Params {
		names[i] = goname.Param(param.Name, i)
	}
	return names
}

// addTo adds the launch function, and the struct of arguments if the kernel has one.
func (l *launcher) addTo(f file) {
	f.add("", jen.Var().Id(l.kernelVar).Op("=").Id(l.program.GoName).Dot("Kernel").Call(jen.Lit(l.Name)))
	f.add(l.doc(), jen.Func().Id(l.GoName).Add(l.params()).Error().Block(l.body()...))
	if l.ArgsStruct {
		l.addArgsStruct(f)
	}
}

// queueType is the type of the parameter q. Only an rt.Launch carries a work size.
func (l *launcher) queueType() jen.Code {
	if l.spec.Dims > 0 {
		return rt("Target")
	}
	return rt("Launch")
}

// params returns the function's parameters. Neighbors of one type share it, as
// in "w, h int32", as long as they fit on a line.
func (l *launcher) params() jen.Code {
	groups := []jen.Code{jen.Id("q").Add(l.queueType())}
	typeTexts := compactTexts(l.paramTypes)
	for i := 0; i < len(l.Params); {
		typ, typeText := l.paramTypes[i], typeTexts[i]
		names := []jen.Code{jen.Id(l.paramNames[i])}
		width := len(l.paramNames[i]) + len(" ") + len(typeText)
		for i++; i < len(l.Params) && width+len(l.paramNames[i]) < lineWidth && typeTexts[i] == typeText; i++ {
			names = append(names, jen.Id(l.paramNames[i]))
			width += len(", ") + len(l.paramNames[i])
		}
		groups = append(groups, jen.List(names...).Add(typ))
	}
	blanksBeforeTypes := len(groups)
	return wrappedList(len(l.GoName)+blanksBeforeTypes, groups)
}

// body returns the checks that the directives ask for, and then the launch.
func (l *launcher) body() []jen.Code {
	c := newCompiler(l)
	for _, condition := range l.Requires {
		e, err := condition.Condition(0, c.scope)
		if l.usable(condition, e, err) {
			c.failIf(negate(c.compile(e)), condition.Span(0).Text)
		}
	}
	method, args := "Launch", []jen.Code{jen.Id("q")}
	if l.spec.Dims > 0 {
		method = "LaunchSized"
		args = append(args, jen.Index(jen.Lit(3)).Int().Values(l.workSize(c)...))
	}
	for i, name := range l.paramNames {
		args = append(args, launchArg(name, l.spec.Params[i].Kind))
	}
	call := jen.Id(l.kernelVar).Dot(method).Add(wrappedList(len(l.kernelVar)+len(method), args))
	return append(c.statements, jen.Return(call))
}

// workSize returns the size in each dimension, from -infer, the directive or the guard.
func (l *launcher) workSize(c *compiler) []jen.Code {
	if l.Inferred != nil {
		return l.inferredSize(c)
	}
	var sizes []jen.Code
	if l.Global == nil {
		for _, bound := range l.Guard {
			sizes = append(sizes, jen.Int().Call(jen.Id(l.paramNames[bound.Param])))
		}
		return sizes
	}
	for i := range l.Global.Len() {
		e, err := l.Global.Integer(i, c.scope)
		if err == nil && e.Info().Value != nil && constant.Sign(e.Info().Value) < 0 {
			written := l.Global.Span(i)
			err = written.Errorf("the work size %s is negative", written.Text)
		}
		if l.usable(l.Global, e, err) {
			sizes = append(sizes, c.compile(e).code)
		}
	}
	return sizes
}

// usable takes the result of checking an expression, and reports whether it can
// be compiled. If not, it records the fault.
func (l *launcher) usable(directive *bind.Expressions, e launchexpr.Expr, err error) bool {
	if err == nil {
		launchexpr.Walk(e, func(e launchexpr.Expr) {
			if call, ok := e.(*launchexpr.MinMax); ok && err == nil && l.generator.pkg.declares(call.Func) {
				err = call.Errorf("cannot use %s, because the Go package declares its own", call.Func)
			}
		})
	}
	if err != nil {
		l.generator.faults = append(l.generator.faults, directive.Locate(err))
	}
	return err == nil
}

func (l *launcher) addArgsStruct(f file) {
	preferred := l.preferredNames()
	for i, name := range preferred {
		preferred[i] = goname.Exported(name)
	}
	var fields []jen.Code
	args := []jen.Code{jen.Id("q")}
	for i, name := range goname.Distinct(preferred, func(name string) bool { return name == "Launch" }) {
		fields = append(fields, jen.Id(name).Add(l.paramTypes[i]))
		args = append(args, jen.Id("args").Dot(name))
	}
	structName := l.GoName + "Args"
	f.add(fmt.Sprintf("%s holds the arguments of [%s] by name.", structName, l.GoName),
		jen.Type().Id(structName).Struct(fields...))
	f.add(fmt.Sprintf("Launch calls [%s] with these arguments.", l.GoName),
		jen.Func().Params(jen.Id("args").Id(structName)).Id("Launch").Params(jen.Id("q").Add(l.queueType())).Error().Block(
			jen.Return(jen.Id(l.GoName).Add(wrappedList(len(l.GoName), args)))))
}

// paramType returns the Go type of a parameter.
func (p *program) paramType(param parser.Param, kind spec.Kind) jen.Code {
	switch kind {
	case spec.Value:
		return p.goType(param.Type)
	case spec.Local:
		if isOpaque(param.Type) {
			return rt("Local").Types(jen.Byte())
		}
		return rt("Local").Types(p.goType(param.Type))
	case spec.Global, spec.Constant:
		if isOpaque(param.Type) {
			return rt("Mem")
		}
		return jen.Op("*").Add(rt("Buffer")).Types(p.goType(param.Type))
	}
	return jen.Op("*").Add(rt(kindNames[kind]))
}

// isOpaque reports whether t is void or a struct that is never defined. A
// pointer can point to those, but Go has no type for them.
func isOpaque(t *parser.Type) bool { return t.Kind == parser.Void || t.Kind == parser.Incomplete }

// launchArg returns the rt.Arg for a parameter.
func launchArg(name string, kind spec.Kind) jen.Code {
	switch kind {
	case spec.Value:
		return rt("ValueArg").Call(jen.Op("&").Id(name))
	case spec.Local:
		return rt("LocalArg").Call(jen.Id(name))
	case spec.Global, spec.Constant:
		return rt("BufferArg").Call(jen.Id(name))
	case spec.Sampler:
		return rt("SamplerArg").Call(jen.Id(name))
	}
	return rt("ImageArg").Call(jen.Id(name))
}
