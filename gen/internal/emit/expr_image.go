package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// imageSize compiles e. A nil image has the size 0, and the launch refuses it.
func (c *compiler) imageSize(e *launchexpr.ImageSize) operand {
	field := "Depth" // also the number of layers, if each has two dimensions
	switch {
	case e.Func == "get_image_width":
		field = "Width"
	case e.Func == "get_image_height", c.scope.Params[e.Param].Type.Kind == clc.Image1DArray:
		field = "Height"
	}
	return primary(jen.Id(c.scope.paramNames[e.Param]).Dot("Bounds").Call().Dot(field), launchexpr.Int).withValues(lengths)
}
