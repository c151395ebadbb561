package emit

import (
	"go/constant"
	"maps"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/internal/suggest"
)

// A namedValue is an exported constant, or an enumerator. One of an own type has no goName.
type namedValue struct {
	cName, goName string
	value         constant.Value
	isEnumerator  bool
}

// A kernelScope is the [launchexpr.Scope] of one kernel's directives.
type kernelScope struct {
	*launcher
	// params and paramsByGoName hold the index of each parameter.
	params, paramsByGoName map[string]int
	// hasPlan is set once the function has asked for the sizes of the launch.
	hasPlan bool
}

func newKernelScope(l *launcher) *kernelScope {
	s := &kernelScope{launcher: l, params: map[string]int{}, paramsByGoName: map[string]int{}}
	for i, param := range l.Params {
		s.params[param.Name] = i
		s.paramsByGoName[l.paramNames[i]] = i
	}
	return s
}

// lookUp returns the constant that name stands for, or else the index of the parameter.
//
// A name means what it means in OpenCL C. Only a name that means nothing there
// is tried as a Go name, since the Go name of one thing can be the C name of another.
func (s *kernelScope) lookUp(name launchexpr.Span) (value *namedValue, param int, err error) {
	if i, ok := s.params[name.Text]; ok {
		return nil, i, nil
	}
	if v := s.program.values[name.Text]; v != nil {
		return v, 0, nil
	}
	if s.program.TunableIndex(name.Text) >= 0 {
		return nil, 0, name.Errorf("%s is a tuned macro, and so a number", name.Text)
	}
	if s.program.HasConst(name.Text) {
		return nil, 0, unknownName(name, "; add //clbindgen:const "+name.Text)
	}
	if i, ok := s.paramsByGoName[name.Text]; ok {
		return nil, i, nil
	}
	if v := s.program.valuesByGoName[name.Text]; v != nil {
		return v, 0, nil
	}
	return nil, 0, unknownName(name, s.suggestion(name.Text))
}

func unknownName(name launchexpr.Span, hint string) error {
	return name.Errorf("%s is neither a parameter nor a constant given to //clbindgen:const%s", name.Text, hint)
}

// maxSuggestions limits how many faults get a suggestion, since each takes a
// pass over all the names.
const maxSuggestions = 100

func (s *kernelScope) suggestion(name string) string {
	if len(s.generator.faults) >= maxSuggestions {
		return ""
	}
	choices := slices.Sorted(maps.Keys(s.program.values))
	for _, param := range s.Params {
		choices = append(choices, param.Name)
	}
	return suggest.Param(name, choices)
}

// Pointer implements [launchexpr.Scope].
func (s *kernelScope) Pointer(name launchexpr.Span) (int, error) {
	withoutFields := name
	withoutFields.Text, _, _ = strings.Cut(name.Text, ".")
	value, param, err := s.lookUp(withoutFields)
	if err != nil {
		return 0, err
	}
	if value != nil || name != withoutFields || !s.Params[param].Pointer {
		return 0, name.Errorf("len needs a pointer parameter, and %s is not one", name.Text)
	}
	return param, nil
}

// Value implements [launchexpr.Scope].
func (s *kernelScope) Value(name launchexpr.Span, fields []launchexpr.Span) (launchexpr.Expr, error) {
	if i := s.program.TunableIndex(name.Text); i >= 0 && len(fields) == 0 {
		return &launchexpr.Macro{Index: i}, nil
	}
	value, param, err := s.lookUp(name)
	switch {
	case err != nil:
		return nil, err
	case value != nil && len(fields) > 0:
		return nil, fields[0].Errorf("the constant %s has no field %s", name.Text, fields[0].Text)
	case value != nil:
		return &launchexpr.Const{Name: value.cName, Common: launchexpr.Common{Value: value.value, Typed: value.isEnumerator}}, nil
	case s.Params[param].Pointer:
		return nil, name.Errorf("%s is a pointer; did you mean len(%[1]s)?", name.Text)
	}
	arg := &launchexpr.Arg{Param: param}
	t, text := s.Params[param].Type, name.Text
	for _, field := range fields {
		m, ok := s.program.member(t, field.Text)
		if !ok {
			return nil, field.Errorf("%s has no field %s", t, field.Text)
		}
		arg.Fields = append(arg.Fields, m.Name)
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

// argCode returns the Go that reads an argument that Value returned.
func (s *kernelScope) argCode(arg *launchexpr.Arg) jen.Code {
	code, t := jen.Id(s.paramNames[arg.Param]), s.Params[arg.Param].Type
	offset, isOwn := 0, false
	for _, name := range arg.Fields {
		m, _ := s.program.member(t, name)
		offset, isOwn = offset+m.Offset, isOwn || s.program.isOwn(t)
		if m.goName == "" {
			code.Index(jen.Lit(m.Offset / m.Type.Size))
		} else {
			code.Dot(m.goName)
		}
		if m.hasAccessors {
			code.Call()
		}
		t = m.Type
	}
	if !isOwn {
		return code
	}
	// An own type has the member's bytes, but may have no field for them, as in a union.
	if t.Kind == clc.Enum {
		t = t.Elem
	}
	start := jen.Qual("unsafe", "Pointer").Call(jen.Op("&").Id(s.paramNames[arg.Param]))
	return jen.Op("*").Parens(jen.Op("*").Add(s.program.goType(t))).Call(jen.Qual("unsafe", "Add").Call(start, jen.Lit(offset)))
}

func (p *program) isOwn(t *clc.Type) bool { return p.types[t] != nil && p.types[t].own != nil }

// member finds a field of a struct or union, or a lane of a vector, by its name in
// C or else in Go. A long vector is an array in Go, so its lanes have no goName.
func (p *program) member(t *clc.Type, name string) (member, bool) {
	if t.Kind == clc.Vector && t.Len <= 4 {
		lane := strings.ToLower(name)
		i := strings.Index("xyzw"[:t.Len], lane)
		return member{Field: clc.Field{Name: lane, Type: t.Elem, Offset: i * t.Elem.Size}, goName: strings.ToUpper(lane)}, len(name) == 1 && i >= 0
	}
	if t.Kind == clc.Vector {
		digit, isNumbered := strings.CutPrefix(strings.ToLower(name), "s")
		lane := strings.Index("0123456789abcdef"[:t.Len], digit)
		ok := isNumbered && len(digit) == 1 && lane >= 0
		return member{Field: clc.Field{Name: name, Type: t.Elem, Offset: lane * t.Elem.Size}}, ok
	}
	if d := p.types[t]; d != nil && d.own == nil {
		m, ok := d.membersByName[name]
		return m, ok
	}
	return ownMember(t, name)
}
