package rt

import (
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/internal/load"
)

// startSpecializing makes o's launches obey //clbindgen:specialize, if the kernel has that.
func (o *kernelObject) startSpecializing() {
	for i, param := range o.Spec.Params {
		if param.Specialized {
			o.values = append(o.values, reading.Value{Param: i})
		}
	}
	if len(o.values) > 0 {
		o.valueSets = o.Loaded.ValueSets(o.Spec.Name)
	}
}

// findValueSet returns the values that the bound launch gets a build for, or nil if it gets none.
func (o *kernelObject) findValueSet() *load.ValueSet {
	if o.valueSets == nil {
		return nil
	}
	for i := range o.values {
		o.values[i].Bits = o.numbers.Word(o.values[i].Param)
	}
	return o.valueSets.Find(o.values, o.Spec.Params)
}
