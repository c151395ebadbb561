package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/parser"
)

// imageSizeFields gives, for each function of OpenCL C and each type of image that
// it takes, the field of rt.Box that holds its result.
var imageSizeFields = map[string]map[parser.Kind]string{
	"get_image_width": {
		parser.Image1D: "Width", parser.Image1DArray: "Width", parser.Image1DBuffer: "Width", parser.Image2D: "Width",
		parser.Image2DArray: "Width", parser.Image2DDepth: "Width", parser.Image2DArrayDepth: "Width", parser.Image3D: "Width",
	},
	"get_image_height": {
		parser.Image2D: "Height", parser.Image2DArray: "Height", parser.Image2DDepth: "Height",
		parser.Image2DArrayDepth: "Height", parser.Image3D: "Height",
	},
	"get_image_depth":      {parser.Image3D: "Depth"},
	"get_image_array_size": {parser.Image1DArray: "Height", parser.Image2DArray: "Depth", parser.Image2DArrayDepth: "Depth"},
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
	x := primary(jen.Id(c.scope.paramNames[e.Param]).Dot("Bounds").Call().Dot(field), launchexpr.Int)
	x.limit, x.nonNegative = maxBufferLen, true
	return x
}
