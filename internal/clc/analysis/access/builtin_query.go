package access

import (
	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
)

// query evaluates a function that asks about the launch or an image. It returns nil for
// one of which nothing is known.
func (m *machine) query(x *syntax.Call, args []operand) *value {
	node, ok := bounds.Zero, false
	switch {
	case len(args) == 0:
		node, ok = m.queryLaunch(x.Name)
	case len(args) > 1:
	case args[0].t.Kind == syntax.Image:
		return m.queryImage(x, args[0])
	default:
		if dim, isConstant := m.Value(m.integerOf(args[0])); isConstant && 0 <= dim && dim < 3 {
			node, ok = m.queryDimension(x.Name, dim)
		}
	}
	if !ok || x.T.Kind != syntax.Integer {
		return nil
	}
	return &value{node: node}
}

func (m *machine) input(op bounds.Op, dim int64) bounds.Ref {
	return m.Add(bounds.Node{Op: op, Type: bounds.Int64, N: dim})
}

// position returns the work-item's place in a dimension, without the launch's offset.
func (m *machine) position(dim int64) bounds.Ref {
	return m.Add(bounds.Node{Op: bounds.Index, Type: bounds.Int64, X: m.input(bounds.GlobalSize, dim), N: dim})
}

func (m *machine) localID(dim int64) bounds.Ref {
	return m.Binary(bounds.Rem, bounds.Int64, m.position(dim), m.input(bounds.GroupSize, dim))
}

func (m *machine) queryDimension(name string, dim int64) (bounds.Ref, bool) {
	switch name {
	case "get_global_id":
		return m.Binary(bounds.Add, bounds.Uint64, m.position(dim), m.input(bounds.GlobalOffset, dim)), true
	case "get_local_id":
		return m.localID(dim), true
	case "get_group_id":
		return m.Binary(bounds.Div, bounds.Int64, m.position(dim), m.input(bounds.GroupSize, dim)), true
	case "get_global_size":
		return m.input(bounds.GlobalSize, dim), true
	case "get_global_offset":
		return m.input(bounds.GlobalOffset, dim), true
	case "get_local_size", "get_enqueued_local_size":
		return m.input(bounds.GroupSize, dim), true
	case "get_num_groups":
		return m.Binary(bounds.Div, bounds.Int64, m.input(bounds.GlobalSize, dim), m.input(bounds.GroupSize, dim)), true
	}
	return 0, false
}

func (m *machine) queryLaunch(name string) (bounds.Ref, bool) {
	switch name {
	case "get_work_dim":
		return m.input(bounds.WorkDims, 0), true
	case "get_global_linear_id":
		return m.linearID(m.position, bounds.GlobalSize), true
	case "get_local_linear_id":
		return m.linearID(m.localID, bounds.GroupSize), true
	}
	return 0, false
}

func (m *machine) linearID(id func(dim int64) bounds.Ref, size bounds.Op) bounds.Ref {
	linear := id(2)
	for dim := int64(1); dim >= 0; dim-- {
		linear = m.Binary(bounds.Add, bounds.Uint64, m.Binary(bounds.Mul, bounds.Uint64, linear, m.input(size, dim)), id(dim))
	}
	return linear
}

func (m *machine) queryImage(x *syntax.Call, image operand) *value {
	t, ok := image.onlyTarget()
	if !ok {
		return nil
	}
	size := func(dim int) *value { return &value{node: m.Add(bounds.ImageSize(t.param, dim))} }
	switch {
	case x.Name == "get_image_dim" && x.T.Len == 2:
		return &value{lanes: []*value{size(0), size(1)}}
	case x.Name == "get_image_dim" && x.T.Len == 4:
		return &value{lanes: []*value{size(0), size(1), size(2), {}}}
	case x.T.Kind != syntax.Integer:
	case x.Name == "get_image_width":
		return size(0)
	case x.Name == "get_image_height":
		return size(1)
	case x.Name == "get_image_depth":
		return size(2)
	case x.Name == "get_image_array_size":
		return size(coordinateCount(image.t) - 1)
	}
	return nil
}
