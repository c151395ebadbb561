package gen

import (
	"go/ast"
	"go/constant"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/describe"
	"github.com/clbindgen/clbindgen/internal/suggest"
	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

var directiveNames = []string{"args", "const", "global", "group", "name", "require", "skip"}

// maxGroup is far above any device's limit, and keeps products within an int.
const maxGroup = 1 << 20

// known reports whether d is a directive at all, and records a fault if not.
func known(d parser.Directive, errs *faults) bool {
	if slices.Contains(directiveNames, d.Name) {
		return true
	}
	hint := suggest.Hint(d.Name, directiveNames)
	if d.Name == "" {
		hint = "; put no space after the colon"
	} else if hint == "" {
		hint = "; the directives are " + strings.Join(directiveNames, ", ")
	}
	errs.at(d.Pos, "unknown directive //clbindgen:%s%s", d.Name, hint)
	return false
}

// words splits the arguments of a directive that takes names.
func words(d parser.Directive) []string {
	args, _, _ := strings.Cut(d.Args, "//")
	return strings.Fields(strings.ReplaceAll(args, ",", " "))
}

// readConsts evaluates the constants that directives and rules ask for.
func (p *program) readConsts(r *rules, errs *faults) {
	p.groupValues = map[string]namedValue{}
	add := func(name string) error {
		if p.groupValues[name].goName == name {
			return nil
		}
		c, err := p.Model.Const(name)
		if err != nil {
			return err
		}
		p.consts = append(p.consts, c)
		value := namedValue{goName: name, value: goValue(c)}
		if _, taken := p.groupValues[constName(name)]; !taken {
			p.groupValues[constName(name)] = value
		}
		p.groupValues[name] = value
		return nil
	}
	all := slices.Clone(p.Model.Directives)
	for _, d := range all {
		if known(d, errs) && d.Name != "const" {
			errs.at(d.Pos, "//clbindgen:%s is not above a kernel; put it directly above the kernel's definition", d.Name)
		}
	}
	for _, k := range p.Model.Kernels {
		all = append(all, k.Directives...)
	}
	for _, d := range all {
		if d.Name != "const" {
			continue
		}
		if len(words(d)) == 0 {
			errs.at(d.Pos, "//clbindgen:const needs the name of a macro or enumerator")
		}
		for _, name := range words(d) {
			if err := add(name); err != nil {
				errs.at(d.ArgsPos, "%v", err)
			}
		}
	}
	// A flag applies to all of a run's programs, and only one need have the constant.
	for _, rule := range r.consts.rules {
		if rule.covers(&p.Program) {
			if rule.err = add(rule.pattern); rule.err == nil {
				rule.used = true
			}
		}
	}
}

// readKernel applies the directives and rules to k. It returns nil for a kernel
// that gets no binding.
func (p *program) readKernel(r *rules, in *parser.Kernel, errs *faults) *kernel {
	k := &kernel{Kernel: in, args: r.args.match(&p.Program, in.Name) != nil}
	skip := r.skip.match(&p.Program, in.Name) != nil
	var group *exprList
	first := map[string]parser.Pos{}
	before := len(*errs)
	for _, d := range in.Directives {
		if !known(d, errs) || d.Name == "const" {
			continue
		}
		if pos, again := first[d.Name]; again && d.Name != "require" {
			errs.at(d.Pos, "kernel %s already has a //clbindgen:%s, at %s", in.Name, d.Name, pos)
			continue
		}
		first[d.Name] = d.Pos
		switch d.Name {
		case "skip":
			skip = true
		case "args":
			if k.args = true; len(words(d)) > 0 {
				errs.at(d.ArgsPos, "//clbindgen:args takes no arguments")
			}
		case "name":
			k.name = strings.Join(words(d), " ")
			if why := unusable(k.name); why != "" {
				errs.at(d.Pos, "//clbindgen:name: %q %s", k.name, why)
			}
		case "global":
			k.global = parseExprs(d, 3, errs)
		case "group":
			group = parseExprs(d, 3, errs)
		case "require":
			k.requires = append(k.requires, parseExprs(d, 1, errs))
		}
	}
	switch {
	case skip || len(*errs) > before:
		return nil
	case in.Err != nil:
		*errs = append(*errs, in.Err)
		return nil
	}
	k.spec = spec.Kernel{Name: in.Name}
	for i, param := range in.Params {
		k.spec.Params = append(k.spec.Params, describe.Param(param, i))
	}
	k.size(errs)
	if group != nil {
		p.readGroup(k, group, errs)
	}
	return k
}

// size settles where the work size comes from, and applies reqd_work_group_size.
func (k *kernel) size(errs *faults) {
	required := 0 // the dimensions that the attribute needs
	for i, n := range k.ReqdGroup {
		if n > 1 || n == 1 && i == 0 {
			required = i + 1
		}
	}
	switch {
	case k.global != nil && (!k.repeatsGuard() || len(k.Guard) < required):
		if k.spec.Dims = len(k.global.exprs); k.spec.Dims < required {
			errs.at(k.global.Pos, "the work size is %d-D, but the kernel's reqd_work_group_size is %d-D", k.spec.Dims, required)
		}
	case len(k.Guard) >= required:
		k.spec.Dims = len(k.Guard)
		for i, b := range k.Guard {
			k.spec.MaxID[i] = b.MaxID
		}
	}
	copy(k.spec.Group[:max(required, k.spec.Dims)], k.ReqdGroup[:])
}

// repeatsGuard reports whether //clbindgen:global only names the guard's bounds.
// Writing down what is proved anyway must not stop the runtime from rounding up.
func (k *kernel) repeatsGuard() bool {
	return slices.EqualFunc(k.global.exprs, k.Guard, func(e ast.Expr, b parser.Bound) bool {
		return k.global.text(e) == k.Params[b.Param].Name
	})
}

func (p *program) readGroup(k *kernel, list *exprList, errs *faults) {
	c := &compiler{list: list, values: p.groupValues, constOnly: true}
	var group [3]int
	for i, e := range list.exprs {
		x, err := c.integer(e)
		if err != nil {
			*errs = append(*errs, err)
			return
		}
		n, _ := constant.Int64Val(x.value)
		if n < 1 || n > maxGroup {
			errs.at(list.at(e.Pos()), "a group size must be from 1 to %d, not %d", maxGroup, n)
			return
		}
		group[i] = int(n)
	}
	padded := [3]int{max(group[0], 1), max(group[1], 1), max(group[2], 1)}
	switch {
	case k.ReqdGroup[0] != 0 && padded != k.ReqdGroup:
		errs.at(list.Pos, "the group contradicts the kernel's reqd_work_group_size(%d, %d, %d)",
			k.ReqdGroup[0], k.ReqdGroup[1], k.ReqdGroup[2])
	case k.spec.Dims != 0 && k.spec.Dims != len(list.exprs):
		errs.at(list.Pos, "the group is %d-D, but the work size is %d-D", len(list.exprs), k.spec.Dims)
	}
	k.spec.Group = group
}
