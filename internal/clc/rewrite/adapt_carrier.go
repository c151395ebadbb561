package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/cpp"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// A carrier is a struct of bytes that a kernel takes in place of a union or packed
// struct, and copies to a variable of that type.

// carrierPreamble defines how a carrier is copied. A plain copy lets the compiler
// split the variable into registers, and a copy through a volatile pointer does not.
//
//   - Oclgrind cannot run the integers of odd widths that splitting makes. It is
//     known by compiling for SPIR without __OPTIMIZE__.
//   - NVIDIA and PoCL 3.1 lose bytes when they split a variable that holds a vector
//     of three.
//   - NVIDIA misreads misaligned members of a variable in memory. That is the commoner
//     fault, so there a packed type is split even if it holds a vector of three.
//   - Intel and Mesa split correctly, and Mesa can take minutes to compile a kernel
//     with a large variable in memory.
//
// What the pointer points to is volatile as well, or PoCL 7.1 drops a small copy.
const carrierPreamble = `/* Unions and packed structs are passed as bytes, which every driver copies whole. */
#define clbindgen_copy_plainly(type, to, from) *(type *)&to = from;
#define clbindgen_copy_to_memory(type, to, from) { volatile type *volatile clbindgen_to = (type *)&to; *clbindgen_to = from; }
#if defined(__SPIR__) && !defined(__OPTIMIZE__)
#define clbindgen_copy clbindgen_copy_to_memory
#define clbindgen_copy_with_vector3 clbindgen_copy_to_memory
#elif defined(__SPIR__) || defined(__SPIRV32__) || defined(__SPIRV64__)
#define clbindgen_copy clbindgen_copy_plainly
#define clbindgen_copy_with_vector3 clbindgen_copy_plainly
#else
#define clbindgen_copy clbindgen_copy_plainly
#define clbindgen_copy_with_vector3 clbindgen_copy_to_memory
#endif
#ifdef __NV_CL_C_VERSION
#define clbindgen_copy_packed_with_vector3 clbindgen_copy_plainly
#else
#define clbindgen_copy_packed_with_vector3 clbindgen_copy_with_vector3
#endif
`

// copyStatement returns the statement that copies a carrier to a variable.
func (a *adapter) copyStatement(param clc.Parameter, variable, argument string) string {
	macro := "clbindgen_copy"
	switch {
	case param.HasVectorOfThree && param.HasPacking:
		macro = "clbindgen_copy_packed_with_vector3"
	case param.HasVectorOfThree:
		macro = "clbindgen_copy_with_vector3"
	}
	return fmt.Sprintf("%s(%s, %s, %s)", macro, a.carrierOf(param.TypeNode), variable, argument)
}

// maxCarrierAlign is the most that a carrier is aligned to. PoCL 3.1 crashes when it
// copies an argument that is aligned to 32 bytes.
const maxCarrierAlign = 8

// carrierOf returns the name of a struct of bytes that can stand for n.
func (a *adapter) carrierOf(n *clc.TypeNode) string {
	// A typedef may align n to more than its size.
	align := min(n.Align, n.Unaligned().Align, maxCarrierAlign)
	name := fmt.Sprintf("clbindgen_bytes_%d_%d", n.Size, align)
	a.carriers[name] = fmt.Sprintf("typedef struct __attribute__((__aligned__(%d))) { unsigned char clbindgen_bytes[%d]; } %s;\n", align, n.Size, name)
	return name
}

// writeCarriers defines the structs of bytes, which must come before the program.
func (a *adapter) writeCarriers(text *cpp.Text) {
	if len(a.carriers) == 0 {
		return
	}
	text.SetOrigin("", 0, "")
	text.Add(carrierPreamble)
	for _, name := range slices.Sorted(maps.Keys(a.carriers)) {
		text.Add(a.carriers[name])
	}
}

// joinWithCarriers joins the texts of f's parameters, with a carrier in place of
// each irregular value.
func (a *adapter) joinWithCarriers(f *clc.Function, params []string) string {
	params = slices.Clone(params)
	for i, param := range f.Params {
		if isIrregularValue(param) {
			params[i] = a.carrierOf(param.TypeNode)
		}
	}
	return strings.Join(params, ", ")
}

// carrierName names the carrier that stands for a parameter.
func carrierName(param int) string { return fmt.Sprintf("clbindgen_argument_%d", param) }

// WithoutCarriers takes a kernel of a snapshot, and returns it as its user wrote it: with the
// variables that carriers are copied to as its parameters, and without those copies.
func WithoutCarriers(kernel *syntax.Function) *syntax.Function {
	out, body := *kernel, *kernel.Body
	out.Params, out.Body = slices.Clone(kernel.Params), &body
	for i, carrier := range kernel.Params {
		if carrier.Name != carrierName(i) || len(body.List) < 2 {
			continue
		}
		// A parameter without a name has no variable.
		if variable, ok := body.List[0].(*syntax.Decl); ok && len(variable.Vars) == 1 && syntax.Mentions(body.List[1], carrier) {
			out.Params[i], body.List = variable.Vars[0].Var, body.List[2:]
		}
	}
	return &out
}
