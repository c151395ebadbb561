package clc

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/expr"
	"github.com/clbindgen/clbindgen/internal/clc/lex"
)

// aliases holds the built-in types that the model shows as another.
var aliases = map[string]Kind{
	"signed char": Char, "cl_mem_fence_flags": UInt, "memory_order": UInt, "memory_scope": UInt,
	"size_t": ULong, "uintptr_t": ULong, "ptrdiff_t": Long, "intptr_t": Long,
	"atomic_int": Int, "atomic_uint": UInt, "atomic_long": Long, "atomic_ulong": ULong, "atomic_flag": Int,
	"atomic_half": Half, "atomic_float": Float, "atomic_double": Double,
	"atomic_size_t": ULong, "atomic_uintptr_t": ULong, "atomic_ptrdiff_t": Long, "atomic_intptr_t": Long,
}

var scalarSizes = [...]int{Bool: 1, Char: 1, UChar: 1, Short: 2, UShort: 2, Int: 4, UInt: 4, Long: 8, ULong: 8, Half: 2, Float: 4, Double: 8}

var builtinKinds = func() map[string]Kind {
	kinds := map[string]Kind{}
	for k := Void; k <= Image3D; k++ {
		if k <= Double || k >= Sampler {
			kinds[k.String()] = k
		}
	}
	return kinds
}()

// builtin returns the type that OpenCL C gives a name, or nil.
func (p *Parser) builtin(name string) *TypeNode {
	n := p.Builtins[name]
	if n == nil {
		n = p.makeBuiltin(name)
		if n != nil {
			n.Spelling, p.Builtins[name] = name, n
		}
	}
	return n
}

func (p *Parser) makeBuiltin(name string) *TypeNode {
	if elem, length := lex.SplitVector(name); length > 0 {
		return vectorOf(p.builtin(elem), length, 0)
	}
	switch name {
	case "event_t", "clk_event_t", "queue_t", "ndrange_t", "reserve_id_t", "image2d_msaa_t",
		"image2d_array_msaa_t", "image2d_msaa_depth_t", "image2d_array_msaa_depth_t":
		return invalidType(lex.Errorf(0, "%s is not supported", name))
	case "long long", "long double":
		return invalidType(lex.Errorf(0, "%s is reserved in OpenCL C", name))
	}
	kind, ok := builtinKinds[name]
	if !ok {
		kind, ok = aliases[name]
	}
	if !ok {
		return nil
	}
	n := &TypeNode{Type: Type{Kind: kind}}
	if kind <= Double {
		n.Size, n.Align = scalarSizes[kind], scalarSizes[kind]
	}
	switch kind {
	case Double:
		n.Uses = UsesDouble
	case Half:
		n.Uses = UsesHalf
	}
	isPointerSized := kind <= Double && strings.HasSuffix(name, "_t") // such as size_t
	if kind == Bool || isPointerSized {
		n.ByValueErr = lex.Errorf(0, "OpenCL does not pass %s by value; use a type of fixed size, such as int", name)
	}
	return n
}

// scalar returns the built-in type of a constant.
func (p *Parser) scalar(t expr.Type) *TypeNode {
	for k := Bool; k <= Double; k++ {
		n := p.builtin(k.String())
		if got, _ := n.arithmetic(); got == t {
			return n
		}
	}
	return arrayOf(QualifiedType{TypeNode: p.builtin("char")}, int64(t.Size), 0).TypeNode
}
