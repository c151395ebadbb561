package instrument

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// anyShape is the shape of a proved image, which any access suits.
const anyShape = "((int4)-1)"

// shapeOf returns the int4 that prelude.cl calls an image's shape. An image can only be a
// parameter, and the rewritten function has a variable with that int4.
func shapeOf(image syntax.Expr) string {
	if v := variableOf(image); v != nil {
		return companion(v, 0)
	}
	return anyShape
}

// hasSampler and namesLevelOrSample are for a call that reads or writes an image.
func hasSampler(x *syntax.Call) bool {
	return builtin.Called(x).Is(builtin.ImageRead) && len(x.Args) > 2 && !strings.Contains(x.Args[0].Type().Name, "msaa")
}

func namesLevelOrSample(x *syntax.Call) bool {
	if hasSampler(x) || builtin.Called(x).Is(builtin.ImageWrite) {
		return len(x.Args) != 3
	}
	return len(x.Args) != 2
}

// imageAccess checks the image's format and, unless a sampler takes care of them, the
// coordinates.
func (c *builtinCall) imageAccess() {
	image, write := c.Args[0], c.callee.Is(builtin.ImageWrite)
	site := reading.Site{Kind: reading.Format, Write: write, Operand: c.forMessage(image), Function: c.Name}
	c.checks = append(c.checks, fmt.Sprintf("clbindgen_check_format(%s, %d, %s, %d)",
		faultNote, c.addSite(c.Call, site), shapeOf(image), reading.ChannelClass(c.Name)))

	site.Kind = reading.Coordinate
	dimensions, layers := dimensionsOf(image.Type())
	switch {
	case namesLevelOrSample(c.Call):
	case !hasSampler(c.Call):
		c.checkCoordinates(site, 1, "int", dimensions+layers, "")
	default: // Any sampler clamps the layer.
		if mode := c.modeArgument(c.Args[1]); mode != handlesAnyCoordinate {
			lane := "int"
			if c.Args[2].Type().Lane().Kind == syntax.Float {
				lane = "float"
			}
			c.checkCoordinates(site, 2, lane, dimensions, mode)
		}
	}
}

// checkCoordinates checks the first few coordinates in an argument, whose lanes are of some
// type. mode is that of the sampler, or empty if there is none.
func (c *builtinCall) checkCoordinates(site reading.Site, arg int, lane string, count int, mode string) {
	dimensions, layers := dimensionsOf(c.Args[0].Type())
	width := [...]string{1: "", 2: "2", 3: "4", 4: "4"}[dimensions+layers]
	c.visit(c.Args[arg])
	c.args[arg] = c.hold(lane+width, c.Args[arg])
	shape := shapeOf(c.Args[0])
	for site.Dimension = range count {
		pixel := c.args[arg]
		if width != "" {
			pixel += ".s" + strconv.Itoa(site.Dimension)
		}
		if lane == "float" {
			pixel = fmt.Sprintf("clbindgen_pixel_at(%s, %d, %s, %s & %d, %[4]s & %[6]d)",
				shape, site.Dimension, pixel, mode, reading.SamplerNormalized, reading.SamplerLinear)
		}
		check := fmt.Sprintf("clbindgen_check_pixel(%s, %d, %s, %d, %s)", c.note, c.addSite(c.Call, site), shape, site.Dimension, pixel)
		if mode != "" {
			check = fmt.Sprintf("(!(%s & %d) || %s)", mode, reading.SamplerUnbounded, check)
		}
		c.checks = append(c.checks, check)
	}
}

// dimensionsOf returns how many coordinates a type of image takes for a pixel, and for a layer.
func dimensionsOf(image *syntax.Type) (dimensions, layers int) {
	switch dimensions = 1; {
	case strings.HasPrefix(image.Name, "image2d"):
		dimensions = 2
	case strings.HasPrefix(image.Name, "image3d"):
		dimensions = 3
	}
	if strings.Contains(image.Name, "array") {
		layers = 1
	}
	return dimensions, layers
}
