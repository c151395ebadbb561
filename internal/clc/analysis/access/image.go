package access

import (
	"strings"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// onePixel is the extent of an access to an image.
var onePixel = extent{size: 1}

// writeImage evaluates a call such as write_imagef(image, coordinates, v).
func (m *machine) writeImage(x *syntax.Call, image, coordinates operand, v *value) {
	m.recordFormat(x, image, true)
	at := m.coordinatesOf(image.t, coordinates)
	for _, t := range image.targets {
		isInside := t.cond
		for dimension, coordinate := range at {
			use := specialUse{kind: bounds.Coordinate, dimension: dimension, function: x.Name}
			m.addAccess(accessKey{t.param, coordinate, m.And(m.path.all, t.cond), onePixel, true, use}, x.From)
			isInside = m.And(isInside, m.Binary(bounds.Less, bounds.Uint64, coordinate, m.Add(bounds.ImageSize(t.param, dimension))))
		}
		m.use(v, isInside) // Most devices drop any other write.
	}
}

// readImage evaluates a call such as read_imagef(image, sampler, coordinates), in which the
// sampler may be missing. A further argument, such as a level of detail, is not followed.
func (m *machine) readImage(x *syntax.Call, args []operand) *value {
	image, coordinates, s := args[0], args[len(args)-1], &sampler{mayLeave: bounds.True}
	switch {
	case len(args) == 2:
	case len(args) == 3 && !strings.Contains(image.t.Name, "msaa"):
		s = m.samplerOf(x.Args[1], args[1].value)
	default:
		m.escape(image.value, x.From, reasonPassed)
		return m.unknown(x.T, fromMemory)
	}
	m.recordFormat(x, image, false)
	var reads []flow
	for dimension, coordinate := range m.coordinatesOf(image.t, coordinates) {
		use := specialUse{bounds.Coordinate, dimension, x.Name, s.isFromHost}
		// The specification clamps the layer of an array, so a bad one refuses no launch. Only
		// a read with no sampler leaves that to the device's check.
		isLayer := isArray(image.t) && dimension == coordinateCount(image.t)-1
		if isLayer && len(args) == 3 {
			break
		}
		for _, t := range image.targets {
			reached := m.And(m.And(m.path.all, t.cond), s.mayLeave)
			if read := m.addAccess(accessKey{t.param, coordinate, reached, onePixel, false, use}, x.From); !isLayer {
				reads = append(reads, read...)
			}
		}
	}
	return m.computed(x.T, fromMemory, reads, len(reads) > 0)
}

// recordFormat notes that a call needs an image whose channels suit the function.
func (m *machine) recordFormat(x *syntax.Call, image operand, write bool) {
	wanted := m.Const(int64(reading.ChannelClass(x.Name)))
	for _, t := range image.targets {
		suits := m.Binary(bounds.Equal, bounds.Int64, m.Add(bounds.ImageChannels(t.param)), wanted)
		offset := m.Select(bounds.Int64, suits, bounds.Zero, m.Const(-1))
		use := specialUse{kind: bounds.Format, function: x.Name}
		m.addAccess(accessKey{t.param, offset, m.And(m.path.all, t.cond), onePixel, write, use}, x.From)
	}
}

// coordinatesOf returns a node for each coordinate that a type of image takes.
func (m *machine) coordinatesOf(image *syntax.Type, given operand) []bounds.Ref {
	nodes := make([]bounds.Ref, coordinateCount(image))
	for i := range nodes {
		switch {
		case given.t.Kind == syntax.Integer: // A scalar fills every lane.
			nodes[i] = m.Unary(bounds.Convert, bounds.Int32, given.node)
		case hasKnownLanes(given.t):
			nodes[i] = m.Unary(bounds.Convert, bounds.Int32, m.lane(given.value, given.t, i).node)
		default:
			nodes[i] = m.unknownNode(bounds.Int32, fromFloat)
		}
	}
	return nodes
}

func isArray(image *syntax.Type) bool { return strings.Contains(image.Name, "array") }

// coordinateCount returns how many coordinates a type of image takes, a layer among them.
func coordinateCount(image *syntax.Type) int {
	count := 1
	switch {
	case strings.HasPrefix(image.Name, "image2d"):
		count = 2
	case strings.HasPrefix(image.Name, "image3d"):
		count = 3
	}
	if isArray(image) {
		count++
	}
	return count
}
