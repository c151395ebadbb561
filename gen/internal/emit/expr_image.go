package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// imageSizeFields gives, for each function of OpenCL C and each type of image that
// it takes, the field of rt.Box that holds its result.
var imageSizeFields = map[string]map[clc.Kind]string{
	"get_image_width": {
		clc.Image1D: "Width", clc.Image1DArray: "Width", clc.Image1DBuffer: "Width", clc.Image2D: "Width",
		clc.Image2DArray: "Width", clc.Image2DDepth: "Width", clc.Image2DArrayDepth: "Width", clc.Image3D: "Width",
	},
	"get_image_height": {
		clc.Image2D: "Height", clc.Image2DArray: "Height", clc.Image2DDepth: "Height",
		clc.Image2DArrayDepth: "Height", clc.Image3D: "Height",
	},
	"get_image_depth":      {clc.Image3D: "Depth"},
	"get_image_array_size": {clc.Image1DArray: "Height", clc.Image2DArray: "Depth", clc.Image2DArrayDepth: "Depth"},
}

// Image implements [launchexpr.Scope].
func (s *kernelScope) Image(function string, name launchexpr.Span) (int, error) {
	value, param, err := s.lookUp(name)
	if err != nil {
		return 0, err
	}
	if value != nil || imageSizeFields[function][s.Params[param].Type.Kind] == "" {
		return 0, name.Errorf("%s does not apply to %s", function, name.Text)
	}
	return param, nil
}

// imageSize compiles e. A nil image has the size 0, and the launch refuses it.
func (c *compiler) imageSize(e *launchexpr.ImageSize) operand {
	field := imageSizeFields[e.Func][c.scope.Params[e.Param].Type.Kind]
	return primary(jen.Id(c.scope.paramNames[e.Param]).Dot("Bounds").Call().Dot(field), launchexpr.Int).withValues(lengths)
}
