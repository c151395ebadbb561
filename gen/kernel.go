package gen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// lineWidth is where lists start to take a line for each element.
const lineWidth = 100

// kindNames spells each spec.Kind. Those of images and samplers name the type in rt too.
var kindNames = [...]string{
	spec.Value: "Value", spec.Global: "Global", spec.Constant: "Constant", spec.Local: "Local", spec.Sampler: "Sampler",
	spec.Image1D: "Image1D", spec.Image1DArray: "Image1DArray", spec.Image1DBuffer: "Image1DBuffer",
	spec.Image2D: "Image2D", spec.Image2DArray: "Image2DArray", spec.Image2DDepth: "Image2DDepth",
	spec.Image2DArrayDepth: "Image2DArrayDepth", spec.Image3D: "Image3D",
}

// paramType spells the Go type of a parameter.
func (f *file) paramType(p *program, param parser.Param, kind spec.Kind) string {
	switch kind {
	case spec.Value:
		return f.goType(p, param.Type)
	case spec.Local:
		if untyped(param.Type) {
			return f.qualify(rtPath, "Local[byte]")
		}
		return f.qualify(rtPath, "Local["+f.goType(p, param.Type)+"]")
	case spec.Global, spec.Constant:
		if untyped(param.Type) {
			return f.qualify(rtPath, "Mem")
		}
		return "*" + f.qualify(rtPath, "Buffer["+f.goType(p, param.Type)+"]")
	}
	return "*" + f.qualify(rtPath, kindNames[kind])
}

// argument spells the rt.Arg for a parameter.
func (f *file) argument(name string, kind spec.Kind) string {
	switch kind {
	case spec.Value:
		return f.qualify(rtPath, "ValueArg(&"+name+")")
	case spec.Local:
		return f.qualify(rtPath, "LocalArg("+name+")")
	case spec.Global, spec.Constant:
		return f.qualify(rtPath, "BufferArg("+name+")")
	case spec.Sampler:
		return f.qualify(rtPath, "SamplerArg("+name+")")
	}
	return f.qualify(rtPath, "ImageArg("+name+")")
}

// list returns items in parentheses, on one line if they fit after used columns.
func list(used int, items []string) jen.Code {
	codes := make([]jen.Code, len(items))
	for i, item := range items {
		codes[i] = jen.Id(item)
		used += len(item) + len(", ")
	}
	return jen.Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: used > lineWidth}, codes...)
}

// kernel adds the launch function for k, and its struct of arguments if it has one.
func (f *file) kernel(p *program, k *kernel, errs *faults) {
	natural := make([]string, len(k.Params))
	for i, param := range k.Params {
		natural[i] = naturalParam(param.Name, i)
	}
	rtName, mathName := f.pkg.importName(rtPath), f.pkg.importName("math")
	names := paramNames(natural, func(name string) bool {
		old := f.pkg.names[name]
		return name == "q" || name == rtName || name == mathName || name == k.handle || old != nil && old.program != nil
	})

	c := &compiler{values: p.values, params: k.Params, goNames: names, types: p.types, file: f, checked: map[string]bool{}}
	size := k.conditions(c, errs)
	var body []jen.Code
	for _, check := range c.checks {
		body = append(body, jen.If(jen.Id(check.fault)).Block(
			jen.Return(jen.Id(k.handle).Dot("Unmet").Call(jen.Lit(check.want)))))
	}
	target, method, args := f.qualify(rtPath, "Launch"), "Launch", []string{"q"}
	if k.spec.Dims > 0 {
		target, method = f.qualify(rtPath, "Target"), "LaunchSized"
		args = append(args, "[3]int{"+strings.Join(size, ", ")+"}")
	}
	types := make([]string, len(k.Params))
	for i, param := range k.Params {
		types[i] = f.paramType(p, param, k.spec.Params[i].Kind)
		args = append(args, f.argument(names[i], k.spec.Params[i].Kind))
	}
	params := []string{"q " + target}
	for i, name := range names {
		if i > 0 && types[i] == types[i-1] && len(params[len(params)-1])+len(name) < lineWidth {
			params[len(params)-1] = strings.TrimSuffix(params[len(params)-1], " "+types[i]) + ", " + name + " " + types[i]
		} else {
			params = append(params, name+" "+types[i])
		}
	}
	body = append(body, jen.Return(jen.Id(k.handle).Dot(method).Add(list(len(k.handle)+len(method), args))))

	f.add("", jen.Var().Id(k.handle).Op("=").Id(p.goName).Dot("Kernel").Call(jen.Lit(k.Name)))
	f.add(k.doc(names), jen.Func().Id(k.goName).Add(list(len(k.goName), params)).Error().Block(body...))
	if k.args {
		f.argsStruct(k, natural, types, target)
	}
}

// conditions compiles the kernel's directives into c.checks, and returns the
// work size in Go.
func (k *kernel) conditions(c *compiler, errs *faults) (size []string) {
	for _, c.list = range k.requires {
		e := c.list.exprs[0]
		x, err := c.condition(e)
		if err != nil {
			*errs = append(*errs, err)
			continue
		}
		c.require(negation(x).code, c.list.text(e))
	}
	if k.global == nil {
		for _, b := range k.Guard {
			size = append(size, "int("+c.goNames[b.Param]+")")
		}
		return size
	}
	c.list = k.global
	for _, e := range c.list.exprs {
		x, err := c.integer(e)
		if err != nil {
			*errs = append(*errs, err)
		} else if x.value != nil && constant.Sign(x.value) < 0 {
			errs.at(c.list.at(e.Pos()), "the work size %s is negative", c.list.text(e))
		}
		size = append(size, x.code)
	}
	return size
}

func (k *kernel) doc(names []string) string {
	var sizes, group []string
	if k.global != nil {
		for _, e := range k.global.exprs {
			if _, compound := e.(*ast.BinaryExpr); compound && len(k.global.exprs) > 1 {
				sizes = append(sizes, "("+k.global.text(e)+")")
			} else {
				sizes = append(sizes, k.global.text(e))
			}
		}
	} else {
		for _, b := range k.Guard[:k.spec.Dims] {
			sizes = append(sizes, names[b.Param])
		}
	}
	for _, n := range k.spec.Group {
		if n != 0 {
			group = append(group, strconv.Itoa(n))
		}
	}
	summary := fmt.Sprintf("%s launches the kernel %s over ", k.goName, k.Name)
	if len(sizes) == 0 {
		summary += "the size that q gives"
	} else {
		summary += strings.Join(sizes, " × ") + " work-items"
	}
	if len(group) > 0 {
		summary += ",\nin groups of " + strings.Join(group, " × ")
	}
	lines := []string{summary + "."}
	for _, r := range k.requires {
		lines = append(lines, "It requires "+r.text(r.exprs[0])+".")
	}
	summary = strings.Join(lines, "\n")
	signature := k.Signature
	if len(signature) > lineWidth {
		signature = strings.Replace(signature, " "+k.Name+" (", " "+k.Name+"(", 1)
		if i := strings.Index(signature, " "+k.Name+"("); i >= 0 {
			i += len(k.Name) + 2
			signature = signature[:i] + "\n\t\t" + strings.ReplaceAll(signature[i:], ", ", ",\n\t\t")
		}
	}
	if k.Doc == "" {
		return paragraphs(summary, "\t"+signature)
	}
	// Without a line between them, the signature would join a list or a block.
	return paragraphs(summary, k.Doc, "In OpenCL C:", "\t"+signature)
}

func (f *file) argsStruct(k *kernel, natural, types []string, target string) {
	natural = slices.Clone(natural)
	for i, name := range natural {
		natural[i] = exported(name)
	}
	fields := paramNames(natural, func(name string) bool { return name == "Launch" })
	name, args := k.goName+"Args", []string{"q"}
	f.add(fmt.Sprintf("%s holds the arguments of [%s] by name.", name, k.goName),
		jen.Type().Id(name).StructFunc(func(g *jen.Group) {
			for i, field := range fields {
				g.Id(field).Id(types[i])
				args = append(args, "args."+field)
			}
		}))
	f.add(fmt.Sprintf("Launch calls [%s] with these arguments.", k.goName),
		jen.Func().Params(jen.Id("args").Id(name)).Id("Launch").Params(jen.Id("q").Id(target)).Error().Block(
			jen.Return(jen.Id(k.goName).Add(list(len(k.goName), args)))))
}
