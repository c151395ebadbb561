package clc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// signatureCheck declares a kernel again with the types that the bindings assume.
// The declarations conflict if the device sees other types.
func (c *checkWriter) signatureCheck(k *Kernel, f *function, marker string) {
	var uses features
	params := make([]string, len(f.params))
	for i, param := range f.params {
		params[i] = c.protectWords(c.parameterType(param))
		uses |= param.pointee().uses
		if param.Kind == Image3D && param.access > ReadOnly {
			uses |= uses3DWrites
		}
	}
	if len(params) == 0 {
		params = []string{"void"}
	}
	c.features |= uses
	condition := c.presenceCondition(f, marker, uses)
	c.beginSection("signature of kernel "+k.Name, k.Pos)
	if condition != "" {
		c.line("#if %s", condition)
	}
	if c.adapter.renamed[k] {
		c.line("__kernel void %s(%s);", c.protectWords(k.Name), c.adapter.joinWithCarriers(f, params))
	}
	c.line("__kernel void %s(%s);", c.protectWords(c.adapter.declaredName(k)), strings.Join(params, ", "))
	for i, param := range f.params {
		t := param.pointee()
		if leaf := t.innermostElem().unaligned(); leaf.tagKind != Void {
			c.requestChecks(leaf, condition != "")
		} else if c.sizeMayDiffer(leaf) {
			c.assert(k.Name+"_"+k.Params[i].Name, "%s", c.sizeCondition(leaf))
		}
	}
	if condition == "" {
		return
	}
	if !variation.IsLibraryFunction(k.Name) {
		// If the device has the kernel although the condition is false, this typedef
		// conflicts with it, so that the kernel cannot go unchecked.
		c.line("#else\ntypedef char %s;", k.Name)
	}
	c.line("#endif")
}

// presenceCondition returns the #if condition under which a device has a kernel, or
// "" if every device is taken to have it.
func (c *checkWriter) presenceCondition(f *function, marker string, uses features) string {
	var terms []string
	if !slices.ContainsFunc(f.declarations, func(index int) bool { return c.unit.BranchAt(index) == nil }) {
		for _, index := range f.declarations {
			b := c.unit.BranchAt(index)
			c.markers.Branches[b] = append(c.markers.Branches[b], marker)
		}
		name := c.unit.Tokens[f.name].Sym
		c.markers.Functions[name] = append(c.markers.Functions[name], marker)
		terms = append(terms, "defined("+marker+")")
	}
	// A macro that makes a kernel for each of several types may omit double on a
	// device without it. The check could not name the type there.
	if uses&usesDouble != 0 && c.variation.FromVaryingMacro(f.name) && c.unit.Macro(c.Set.Intern("cl_khr_fp64")) != nil {
		terms = append(terms, "defined(cl_khr_fp64)")
	}
	return strings.Join(terms, " && ")
}

// parameterType spells a parameter's type without the typedefs that a macro
// could change.
func (p *parser) parameterType(param parameter) string {
	t := param.pointee()
	name := t.innermostElem().unaligned().spelling
	switch {
	case name == "":
		return p.spell(param.from, param.to)
	case t.isImage():
		return "__" + max(param.access, ReadOnly).String() + " " + name
	case param.form != pointerForm:
		return name
	}
	if param.elem.isVolatile {
		name = "volatile " + name
	}
	if param.elem.isConst {
		name = "const " + name
	}
	name = "__" + param.elem.space.String() + " " + name
	if t.Kind != Array {
		return name + " *"
	}
	name += " (*)"
	for ; t.Kind == Array; t = t.elem.typeNode {
		name += "[" + strconv.Itoa(t.Len) + "]"
	}
	return name
}

// sizeMayDiffer reports whether the name of a scalar or vector type leaves its size
// open. That is so for bool, for size_t and its relatives, and for a vector that a
// typedef declares.
func (c *checkWriter) sizeMayDiffer(n *typeNode) bool {
	if n.byValueErr != nil {
		return true
	}
	return n.Kind == Vector && c.builtins[n.spelling] != n
}
