package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/variation"
)

// signatureCheck declares a kernel again with the types that the bindings assume.
// The declarations conflict if the device sees other types.
func (c *checkWriter) signatureCheck(k *clc.Kernel, f *clc.Function, marker string) {
	var uses clc.Features
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		params[i] = c.protectWords(parameterType(c.Parser, param))
		uses |= param.Pointee().Uses
		if param.Kind == clc.Image3D && param.Access > clc.ReadOnly {
			uses |= clc.Uses3DWrites
		}
	}
	if len(params) == 0 {
		params = []string{"void"}
	}
	c.features |= uses
	condition := c.presenceCondition(f, marker, uses)
	c.beginSection("signature of kernel "+k.Name, k.Pos)
	if condition != "" {
		c.conditional[k.Name] = true
		c.line("#if %s", condition)
	}
	if c.adapter.renamed[k] {
		c.line("__kernel void %s(%s);", c.protectWords(k.Name), c.adapter.joinWithCarriers(f, params))
	}
	c.line("__kernel void %s(%s);", c.protectWords(c.adapter.declaredName(k)), strings.Join(params, ", "))
	for i, param := range f.Params {
		t := param.Pointee()
		if leaf := t.InnermostElem().Unaligned(); leaf.TagKind != clc.Void {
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
func (c *checkWriter) presenceCondition(f *clc.Function, marker string, uses clc.Features) string {
	var terms []string
	if !slices.ContainsFunc(f.Declarations, func(index int) bool { return c.Unit.BranchAt(index) == nil }) {
		for _, index := range f.Declarations {
			b := c.Unit.BranchAt(index)
			c.markers.Branches[b] = append(c.markers.Branches[b], marker)
		}
		name := c.Unit.Tokens[f.NameIndex].Sym
		c.markers.Functions[name] = append(c.markers.Functions[name], marker)
		terms = append(terms, "defined("+marker+")")
	}
	// A macro that makes a kernel for each of several types may omit double on a
	// device without it. The check could not name the type there.
	if uses&clc.UsesDouble != 0 && c.Variation.FromVaryingMacro(f.NameIndex) && c.Unit.Macro(c.Set.Intern("cl_khr_fp64")) != nil {
		terms = append(terms, "defined(cl_khr_fp64)")
	}
	return strings.Join(terms, " && ")
}

// parameterType spells a parameter's type without the typedefs that a macro
// could change.
func parameterType(p *clc.Parser, param clc.Parameter) string {
	t := param.Pointee()
	name := t.InnermostElem().Unaligned().Spelling
	switch {
	case name == "":
		return p.Spell(param.From, param.To)
	case t.IsImage():
		return "__" + max(param.Access, clc.ReadOnly).String() + " " + name
	case param.Form != clc.PointerForm:
		return name
	}
	if param.Base.IsVolatile {
		name = "volatile " + name
	}
	if param.Base.IsConst {
		name = "const " + name
	}
	name = "__" + param.Base.Space.String() + " " + name
	if t.Kind != clc.Array {
		return name + " *"
	}
	name += " (*)"
	for ; t.Kind == clc.Array; t = t.Base.TypeNode {
		name += "[" + strconv.Itoa(t.Len) + "]"
	}
	return name
}

// sizeMayDiffer reports whether the name of a scalar or vector type leaves its size
// open. That is so for bool, for size_t and its relatives, and for a vector that a
// typedef declares.
func (c *checkWriter) sizeMayDiffer(n *clc.TypeNode) bool {
	if n.ByValueErr != nil {
		return true
	}
	return n.Kind == clc.Vector && c.Builtins[n.Spelling] != n
}
