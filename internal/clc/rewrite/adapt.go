package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// adapter declares kernels again, in a way that every driver reads correctly.
//
// PoCL knows an image or sampler by the name of its type, and takes a typedef of
// one for a pointer. Mesa and NVIDIA copy a value member by member, which loses
// bytes of a union and misplaces the members of a packed struct. So
//
//	kernel void k(picture im, word w) {
//
// becomes
//
//	kernel void k(picture im, bytes carrier), clbindgen_declared_k(picture im, word w);
//	kernel void k(image2d_t im, bytes carrier) { word w; *(bytes *)&w = carrier;
//
// Text is only added. The user's header lives on as a prototype, which gives the
// kernel its attributes and is what the signature check compares.
//
// A second kernel that calls the user's would not do: Mesa loses the same bytes in
// a call, and PoCL allocates no local variables for a kernel that is called.
type adapter struct {
	*clc.Parser
	editor   *cpp.Editor
	params   []*clc.Param         // those that were adapted
	carriers map[string]string    // the definitions of the structs of bytes, by name
	renamed  map[*clc.Kernel]bool // the kernels whose own header is now under another name
	// mentions counts the places where a name may declare or call a function. It
	// is made when first needed.
	mentions map[lex.Sym]int
}

func newAdapter(p *clc.Parser) *adapter {
	return &adapter{Parser: p, editor: p.Unit.NewEditor(), carriers: map[string]string{}, renamed: map[*clc.Kernel]bool{}}
}

func hidesImageOrSampler(p clc.Parameter) bool {
	return p.ThroughTypedef && p.Form == clc.PlainForm && p.Kind >= clc.Sampler
}

func isIrregularValue(p clc.Parameter) bool { return p.IsRecord() && (p.HasUnion || p.HasPacking) }

// declaredName returns the name of the function that has k's own parameters.
func (a *adapter) declaredName(k *clc.Kernel) string {
	if a.renamed[k] {
		return "clbindgen_declared_" + k.Name
	}
	return k.Name
}

// adapt changes the parameters of k that need it, as far as that is safe on every
// device. The runtime tests a driver before it passes one that is left.
func (a *adapter) adapt(k *clc.Kernel, f *clc.Function) {
	hasImages := slices.ContainsFunc(f.Params, hidesImageOrSampler)
	hasValues := slices.ContainsFunc(f.Params, isIrregularValue)
	if !hasImages && !hasValues || !a.canRepeatHeader(f) {
		return
	}
	if hasValues && a.canChangeTypes(f) {
		a.renamed[k] = true
	} else if !hasImages {
		return
	}
	var typedefs, prologue strings.Builder
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		name := k.Params[i].Name
		switch {
		case hidesImageOrSampler(param):
			params[i] = parameterType(a.Parser, param) + " " + name
		case isIrregularValue(param) && a.renamed[k]:
			argument := carrierName(i)
			params[i] = a.carrierOf(param.TypeNode) + " " + argument
			if name == "" {
				break
			}
			// Within the body, another parameter could hide the type's own name.
			alias := fmt.Sprintf("clbindgen_value_%d", len(a.params))
			fmt.Fprintf(&typedefs, "typedef %s %s; ", a.valueType(param), alias)
			fmt.Fprintf(&prologue, " %s %s; %s", alias, name, a.copyStatement(param, name, argument))
		default:
			params[i] = a.Spell(param.From, param.To)
			continue
		}
		a.params = append(a.params, &k.Params[i])
	}
	if a.renamed[k] {
		for _, name := range f.Declarations {
			open := name + 1
			a.editor.Insert(open, fmt.Sprintf("(%s), %s", a.joinWithCarriers(f, a.spellParams(open)), a.declaredName(k)), "")
		}
	}
	header := fmt.Sprintf("; %s__kernel void %s(%s) ", typedefs.String(), k.Name, strings.Join(params, ", "))
	a.editor.Insert(f.BodyIndex, header, prologue.String())
}

// valueType spells the type of a value without qualifiers, so that a variable of it
// can be assigned. It returns "" if the type has no such name.
func (a *adapter) valueType(param clc.Parameter) string {
	name := param.Unaligned().Spelling
	if slices.ContainsFunc(strings.Fields(name), func(word string) bool { return isUserMacro(a.Parser, word) }) {
		return ""
	}
	if name != "" && param.Original != nil {
		return fmt.Sprintf("__attribute__((__aligned__(%d))) %s", param.Align, name)
	}
	return name
}
