// Package describe turns the parser's model into the runtime's data, for the
// generator and for source that is read at run time.
package describe

import (
	"strconv"

	"github.com/clbindgen/clbindgen/parser"
	"github.com/clbindgen/clbindgen/rt/spec"
)

var imageKinds = map[parser.Kind]spec.Kind{
	parser.Image1D: spec.Image1D, parser.Image1DArray: spec.Image1DArray, parser.Image1DBuffer: spec.Image1DBuffer,
	parser.Image2D: spec.Image2D, parser.Image2DArray: spec.Image2DArray, parser.Image2DDepth: spec.Image2DDepth,
	parser.Image2DArrayDepth: spec.Image2DArrayDepth, parser.Image3D: spec.Image3D,
}

// Param describes the parameter at index i of a kernel.
func Param(p parser.Param, i int) spec.Param {
	out := spec.Param{Name: p.Name, Size: p.Type.Size}
	if p.Name == "" {
		out.Name = "arg" + strconv.Itoa(i)
	}
	switch {
	case p.Pointer && p.Space == parser.Local:
		out.Kind = spec.Local
	case p.Pointer && p.Space == parser.Constant:
		out.Kind = spec.Constant
	case p.Pointer:
		out.Kind = spec.Global
	case p.Type.Kind == parser.Sampler:
		out.Kind = spec.Sampler
	default:
		out.Kind = imageKinds[p.Type.Kind] // spec.Value if it is no image
		out.UsesPadding = usesPadding(p.Type)
	}
	switch {
	case p.Const || p.Access == parser.ReadOnly:
		out.Access = spec.ReadOnly
	case p.Access == parser.WriteOnly:
		out.Access = spec.WriteOnly
	}
	return out
}
