package describe

import (
	"go/constant"
	"slices"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Const describes a constant. Stored files have its Value, so the spelling must never change.
func Const(c *clc.Const) spec.Const {
	if c.Value.Kind() != constant.Float {
		return spec.Const{Name: c.Name, Value: c.Value.ExactString()}
	}
	bits := 32
	if c.Type.Kind == clc.Double {
		bits = 64
	}
	f, _ := constant.Float64Val(c.Value)
	return spec.Const{Name: c.Name, Value: strconv.FormatFloat(f, 'g', -1, bits)}
}

// EnumValue returns the value of one of an enum's constants.
func EnumValue(t *clc.Type, e clc.Enumerator) constant.Value {
	if t.Elem.Kind == clc.ULong {
		return constant.MakeUint64(uint64(e.Value))
	}
	return constant.MakeInt64(e.Value)
}

// exported describes what bindings have as constants in Go, in order of name: those that are
// given, and the enumerators of the enums that the kernels take or that p exports.
func exported(p *clc.Program, kernels []*clc.Kernel, consts []*clc.Const) (all []spec.Const) {
	for _, c := range consts {
		all = append(all, Const(c))
	}
	seen := map[*clc.Type]bool{nil: true}
	var visit func(t *clc.Type)
	visit = func(t *clc.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		for _, e := range t.Enumerators {
			all = append(all, spec.Const{Name: e.Name, Value: EnumValue(t, e).ExactString()})
		}
		for _, f := range t.Fields {
			visit(f.Type)
		}
		visit(t.Elem)
	}
	for _, k := range kernels {
		for _, param := range k.Params {
			visit(param.Type)
		}
	}
	for _, t := range p.Exported {
		visit(&t.Type)
	}
	slices.SortStableFunc(all, func(a, b spec.Const) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b spec.Const) bool { return a.Name == b.Name })
}
