package guard

import (
	"math"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc/builtin"
	"github.com/clbindgen/clbindgen/internal/clc/syntax"
	"github.com/clbindgen/clbindgen/internal/integer"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// workItemFunctions holds the built-in functions that take a dimension.
var workItemFunctions = map[string]kind{
	"get_global_id": globalID, "get_global_size": globalSize, "get_group_id": groupID, "get_num_groups": groupCount,
	"get_local_id": localID, "get_local_size": groupSize, "get_enqueued_local_size": groupSize,
}

// mayReplaceLibrary reports whether the program has a prototype for the function that x calls,
// but no definition.
func (p *prover) mayReplaceLibrary(x *syntax.Call) bool {
	f := p.parser.Functions[p.parser.Set.Intern(x.Name)]
	return x.IsDeclared && f != nil && p.parser.Body(f) == nil
}

// call evaluates a call that comes before the guard.
func (p *prover) call(x *syntax.Call) value {
	args := make([]value, len(x.Args))
	result := value{}
	for i, arg := range x.Args {
		args[i] = p.evaluate(arg)
		result = mixture(result, args[i])
	}
	if x.Func != nil {
		return p.callHelper(x, args)
	}
	f, mayBeReplaced := builtin.Called(x), p.mayReplaceLibrary(x)
	if mayBeReplaced {
		p.doubt(x.From, "the program may declare its own %s", x.Name)
	}
	switch isKnown := x.IsBuiltin || mayBeReplaced; {
	case isKnown && workItemFunctions[x.Name] != unknown && len(args) == 1:
		return p.askAboutWorkItem(x, args[0])
	case !isKnown || builtin.Classify(x.Name) != builtin.PerItem:
		p.fail(x.From, "%s is called before any guard, and may have an effect or involve the group", x.Name)
	case mayBeReplaced:
		return result
	case f.Is(builtin.VectorAccess) && f.ReadsThrough(1), f.Is(builtin.ImageRead):
		p.noteRisk(result)
	case slices.ContainsFunc(x.Args, isPointer), x.T.Kind == syntax.Void, f.Is(builtin.Prints):
		p.fail(x.From, effectBeforeGuard)
	}
	if v := p.integerFunction(x, args); v.kind != unknown {
		return v
	}
	return result
}

func isPointer(x syntax.Expr) bool { return x.Type().Kind == syntax.Pointer }

func hasPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (p *prover) askAboutWorkItem(x *syntax.Call, dimension value) value {
	dim := dimension.formula.settled()
	if !dim.isConstant() || dim.Low < 0 || dim.Low > 2 {
		p.fail(x.From, "the dimension is not a constant from 0 to 2")
	}
	v := value{kind: workItemFunctions[x.Name], dependsOn: onGroup, dim: int(dim.Low), limit: math.MaxUint64, pointerSized: true}
	switch v.kind {
	case globalID:
		return p.readID(v.dim)
	case groupSize:
		v.groupLimit = math.MaxUint64
	}
	p.seen.asksAboutGroup = true
	return v
}

// integerFunction evaluates the built-in functions that ids and bounds are computed with.
func (p *prover) integerFunction(x *syntax.Call, args []value) value {
	if x.T.Lane().Kind != syntax.Integer || len(args) == 0 {
		return value{}
	}
	f := builtin.Called(x)
	if args[0].kind == aggregate && x.Args[0].Type().Kind == syntax.Image && f.Is(builtin.ImageQuery) {
		return imageSize(x, args[0])
	}
	for i, arg := range x.Args {
		t := &declaredType{Type: x.T}
		if arg.Type().Kind != syntax.Vector {
			t.Type = x.T.Lane()
		}
		args[i] = args[i].convert(t)
	}
	pick := func(function string, a, b value) value {
		return lanewise(x.T, a, b, func(_ *syntax.Type, a, b value) value {
			if a.kind != number || b.kind != number {
				return mixture(a, b)
			}
			v := numberOf(extreme(function, a.onEveryDevice(), b.onEveryDevice()))
			v.pointerSized = a.pointerSized || b.pointerSized
			return v
		})
	}
	mul24 := func(t *syntax.Type, a, b value) value { return p.integerBinary('*', t, a.as24Bits(t), b.as24Bits(t)) }
	switch {
	case x.Name == "min" && len(args) == 2:
		return pick("min", args[0], args[1])
	case x.Name == "max" && len(args) == 2:
		return pick("max", args[0], args[1])
	case x.Name == "clamp" && len(args) == 3:
		return pick("min", pick("max", args[0], args[1]), args[2])
	case x.Name == "mul24" && len(args) == 2:
		return lanewise(x.T, args[0], args[1], mul24)
	case x.Name == "mad24" && len(args) == 3:
		return p.binary('+', x.T, lanewise(x.T, args[0], args[1], mul24), args[2])
	case f.Is(builtin.Conversion) && !f.Is(builtin.Saturates):
		return args[0]
	}
	return value{}
}

// imageSize evaluates a function such as get_image_width.
func imageSize(x *syntax.Call, image value) value {
	typeName := x.Args[0].Type().Name
	size := func(function string, t *syntax.Type) value {
		e := launchexpr.NewImageSize(function, image.arg)
		return numberOf(input(e, e.Param, t, integer.Range{High: math.MaxInt32}))
	}
	is1D, is3D := strings.HasPrefix(typeName, "image1d"), typeName == "image3d_t"
	switch {
	case x.Name == "get_image_width", x.Name == "get_image_height" && !is1D, x.Name == "get_image_depth" && is3D:
		return size(x.Name, x.T)
	case x.Name == "get_image_array_size" && strings.Contains(typeName, "array"):
		v := size(x.Name, x.T)
		v.pointerSized = true
		return v
	case x.Name == "get_image_dim" && !is1D && x.T.Kind == syntax.Vector:
		lanes := []value{size("get_image_width", x.T.Elem), size("get_image_height", x.T.Elem)}
		if is3D {
			lanes = append(lanes, size("get_image_depth", x.T.Elem), value{})
		}
		return vectorOf(lanes)
	}
	return value{}
}
