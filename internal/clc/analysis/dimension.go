package analysis

import (
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/analysis/dimension"
)

// Dims returns the number of dimensions that k is written for, from 1 to 3. It is more
// than 1 only if k takes an id of a further dimension for a coordinate. So it is 1 for a
// kernel that flattens its ids, that adapts to the launch, or whose body cannot be read.
func (p *Program) Dims(k *clc.Kernel) int {
	f := p.Function(k)
	if f == nil {
		return 1
	}
	return dimension.Of(p.Parser.Body(f))
}
