package bind

import (
	"go/constant"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/internal/loosename"
)

// Names finds what a directive's names stand for, which depends on what Go calls things.
type Names interface {
	// LookUp returns the constant of that name, or else the index of the parameter.
	LookUp(name launchexpr.Span) (c *launchexpr.Const, param int, err error)
	// Member finds a field of a struct or union, or a lane of a vector.
	Member(t *clc.Type, name string) (clc.Field, bool)
}

// Scope is the [launchexpr.Scope] of one kernel's directives.
type Scope struct {
	Program *Program
	Kernel  *Kernel
	Names   Names
	// HasPlan is set where the sizes of the launch are known.
	HasPlan bool
}

// NeedsPlan reports whether a condition uses the sizes of the launch.
func (e *Expressions) NeedsPlan() bool {
	return e.Calls(launchexpr.GlobalSize) || e.Calls(launchexpr.LocalSize)
}

// Size checks one dimension of a //clbindgen:global.
func (e *Expressions) Size(i int, scope *Scope) (launchexpr.Expr, error) {
	size, err := e.Integer(i, scope)
	if err == nil && size.Info().Value != nil && constant.Sign(size.Info().Value) < 0 {
		return nil, e.Span(i).Errorf("the work size %s is negative", e.Span(i).Text)
	}
	return size, err
}

// LaunchSize implements [launchexpr.Scope].
func (s *Scope) LaunchSize(call launchexpr.Span) error {
	if !s.HasPlan {
		return call.Errorf("%s is known only once the size is; use it in //clbindgen:require", call.Text)
	}
	return nil
}

// Pointer implements [launchexpr.Scope].
func (s *Scope) Pointer(name launchexpr.Span) (int, error) {
	withoutFields := name
	withoutFields.Text, _, _ = strings.Cut(name.Text, ".")
	c, param, err := s.Names.LookUp(withoutFields)
	if err != nil {
		return 0, err
	}
	if c != nil || name != withoutFields || !s.Kernel.Params[param].Pointer {
		return 0, name.Errorf("len needs a pointer parameter, and %s is not one", name.Text)
	}
	return param, nil
}

// imageTypes lists the types of image that each function of OpenCL C takes.
var imageTypes = map[string][]clc.Kind{
	"get_image_width": {
		clc.Image1D, clc.Image1DArray, clc.Image1DBuffer, clc.Image2D, clc.Image2DArray, clc.Image2DDepth, clc.Image2DArrayDepth, clc.Image3D,
	},
	"get_image_height":     {clc.Image2D, clc.Image2DArray, clc.Image2DDepth, clc.Image2DArrayDepth, clc.Image3D},
	"get_image_depth":      {clc.Image3D},
	"get_image_array_size": {clc.Image1DArray, clc.Image2DArray, clc.Image2DArrayDepth},
}

// Image implements [launchexpr.Scope].
func (s *Scope) Image(function string, name launchexpr.Span) (int, error) {
	c, param, err := s.Names.LookUp(name)
	if err != nil {
		return 0, err
	}
	if c != nil || !slices.Contains(imageTypes[function], s.Kernel.Params[param].Type.Kind) {
		return 0, name.Errorf("%s does not apply to %s", function, name.Text)
	}
	return param, nil
}

// Value implements [launchexpr.Scope].
func (s *Scope) Value(name launchexpr.Span, fields []launchexpr.Span) (launchexpr.Expr, error) {
	if i := s.Program.TunableIndex(name.Text); i >= 0 && len(fields) == 0 {
		return &launchexpr.Macro{Index: i}, nil
	}
	c, param, err := s.Names.LookUp(name)
	switch {
	case err != nil:
		return nil, err
	case c != nil && len(fields) > 0:
		return nil, fields[0].Errorf("the constant %s has no field %s", name.Text, fields[0].Text)
	case c != nil:
		return c, nil
	case s.Kernel.Params[param].Pointer:
		return nil, name.Errorf("%s is a pointer; did you mean len(%[1]s)?", name.Text)
	}
	arg := &launchexpr.Arg{Param: param}
	t, text := s.Kernel.Params[param].Type, name.Text
	for _, field := range fields {
		m, ok := s.Names.Member(t, field.Text)
		if !ok {
			return nil, field.Errorf("%s has no field %s", t, field.Text)
		}
		arg.Fields, arg.ByteOffset = append(arg.Fields, m.Name), arg.ByteOffset+m.Offset
		t, text = m.Type, text+"."+field.Text
	}
	if t.Kind == clc.Enum {
		t = t.Elem
	}
	switch t.Kind {
	case clc.Bool:
		arg.Type = launchexpr.Bool
	case clc.Float:
		arg.Type = launchexpr.Float32
	case clc.Double:
		arg.Type = launchexpr.Float64
	case clc.Char, clc.Short, clc.Int, clc.Long:
		arg.Type, arg.Bits, arg.Signed = launchexpr.Int, 8*t.Size, true
	case clc.UChar, clc.UShort, clc.UInt, clc.ULong:
		arg.Type, arg.Bits = launchexpr.Int, 8*t.Size
	default:
		return nil, name.Errorf("%s has type %s; use an integer, float or double", text, t)
	}
	return arg, nil
}

// Member finds a member of a struct or union, or a lane of a vector, by its name in C or else
// by one that differs only in case and underscores. Its Offset is from the start of t.
func Member(t *clc.Type, name string) (found clc.Field, ok bool) {
	if t.Kind == clc.Vector {
		return lane(t, strings.ToLower(name))
	}
	for _, f := range t.Fields {
		m, isMatch := f, loosename.Key(f.Name) == loosename.Key(name)
		if f.Name == "" {
			m, isMatch = Member(f.Type, name)
			m.Offset += f.Offset
		}
		if isMatch && (!ok || m.Name == name) {
			found, ok = m, true
		}
	}
	return found, ok
}

// lane finds one of x, y, z and w in a short vector, or one of s0 to sf in a long one.
func lane(t *clc.Type, name string) (clc.Field, bool) {
	prefix, letters := "", "xyzw"
	if t.Len > 4 {
		prefix, letters = "s", "0123456789abcdef"
	}
	letter, hasPrefix := strings.CutPrefix(name, prefix)
	i := strings.Index(letters[:t.Len], letter)
	return clc.Field{Name: name, Type: t.Elem, Offset: i * t.Elem.Size}, hasPrefix && len(letter) == 1 && i >= 0
}
