package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/bind"
	"github.com/clbindgen/clbindgen/internal/goname"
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
	// dims is the number of dimensions of the size that the function computes or, if the
	// caller gives the size, the number that the kernel is written for.
	dims int
	signature
}

// newLauncher returns the launcher for kernel i of p.
func (g *generator) newLauncher(p *program, i int) *launcher {
	l := &launcher{Kernel: p.Kernels[i], generator: g, program: p, spec: p.Spec.Kernels[i], kernelVar: p.kernelVars[i]}
	l.name, l.needsSize = l.GoName, l.spec.Dims == 0
	l.dims = l.spec.Dims
	if l.needsSize {
		l.dims = p.Analysis.Dims(l.Kernel.Kernel)
	}
	// A parameter must not hide anything that the function's body may name.
	inBody := []string{"q", l.kernelVar, g.pkg.importName(rtPath), g.pkg.importName("math"), g.pkg.importName("unsafe")}
	l.paramNames = goname.Distinct(l.preferredNames(), func(name string) bool {
		return slices.Contains(inBody, name) || g.pkg.generatedNow(name)
	})
	l.fieldNames = goname.Distinct(collect(l.preferredNames(), goname.Exported), func(name string) bool { return name == "Launch" })
	for _, param := range p.goParams(i) {
		l.paramTypes = append(l.paramTypes, formOf(param).of(p.goType(elementOf(param))))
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
	f.add("", l.declareKernel())
	f.add(l.doc(), l.declare(l.body()...))
	if l.ArgsStruct {
		l.addArgsStruct(f)
	}
}

// body returns the checks that the directives ask for, and then the launch.
func (l *launcher) body() []jen.Code {
	c := newCompiler(l)
	isTuned := l.namesTunedMacros()
	if isTuned {
		c.target = c.freeName("tuned")
	}
	var plain, planned []*bind.Expressions
	for _, condition := range l.Requires {
		if condition.NeedsPlan() {
			planned = append(planned, condition)
		} else {
			plain = append(plain, condition)
		}
	}
	l.check(c, plain)
	var size jen.Code
	if !l.needsSize {
		size = l.workSize(c)
	}
	if len(planned) > 0 {
		size = l.checkAgainstPlan(c, planned, size)
	}
	method, args := "Launch", []jen.Code{jen.Id(c.target)}
	if size != nil {
		method, args = "LaunchSized", append(args, size)
	}
	for i, name := range l.paramNames {
		args = append(args, launchArg(name, l.spec.Params[i].Kind))
	}
	call := jen.Id(l.kernelVar).Dot(method).Add(wrappedList(len(l.kernelVar)+len(method), args))
	if isTuned {
		l.askForMacros(c)
	}
	return append(c.statements, jen.Return(call))
}

// check adds the statements that refuse a launch which breaks one of the conditions.
func (l *launcher) check(c *compiler, conditions []*bind.Expressions) {
	for _, condition := range conditions {
		e, err := condition.Condition(0, c.scope.directives)
		if l.usable(condition, err) {
			c.failIf(negate(c.compile(e)), need{requirement: condition.Span(0).Text})
		}
	}
}

// usable takes the result of checking an expression, and reports whether it can
// be compiled. If not, it records the fault.
func (l *launcher) usable(directive *bind.Expressions, err error) bool {
	if err != nil {
		l.generator.faults = append(l.generator.faults, l.Explain(directive.Locate(err)))
	}
	return err == nil
}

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
