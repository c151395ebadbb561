package emit

import (
	"go/constant"
	"maps"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/clbindgen/clbindgen/internal/bind"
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

func (v *namedValue) expr() *launchexpr.Const {
	return &launchexpr.Const{Name: v.cName, Common: launchexpr.Common{Value: v.value, Typed: v.isEnumerator}}
}

// A kernelScope holds the names in one kernel's directives. It is their [bind.Names].
type kernelScope struct {
	*launcher
	// directives is what to check their expressions in.
	directives *bind.Scope
	// params and paramsByGoName hold the index of each parameter.
	params, paramsByGoName map[string]int
}

func newKernelScope(l *launcher) *kernelScope {
	s := &kernelScope{launcher: l, params: map[string]int{}, paramsByGoName: map[string]int{}}
	s.directives = &bind.Scope{Program: l.program.Program, Kernel: l.Kernel, Names: s}
	for i, param := range l.Params {
		s.params[param.Name] = i
		s.paramsByGoName[l.paramNames[i]] = i
	}
	return s
}

// LookUp implements [bind.Names].
//
// A name means what it means in OpenCL C. Only a name that means nothing there
// is tried as a Go name, since the Go name of one thing can be the C name of another.
func (s *kernelScope) LookUp(name launchexpr.Span) (c *launchexpr.Const, param int, err error) {
	if i, ok := s.params[name.Text]; ok {
		return nil, i, nil
	}
	if v := s.program.values[name.Text]; v != nil {
		return v.expr(), 0, nil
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
		return v.expr(), 0, nil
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

// Member implements [bind.Names].
func (s *kernelScope) Member(t *clc.Type, name string) (clc.Field, bool) {
	m, ok := s.program.member(t, name)
	return m.Field, ok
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
	if t.Kind == clc.Vector {
		lane, ok := bind.Member(t, name)
		if t.Len > 4 {
			return member{Field: lane}, ok
		}
		return member{Field: lane, goName: strings.ToUpper(lane.Name)}, ok
	}
	if d := p.types[t]; d != nil && d.own == nil {
		m, ok := d.membersByName[name]
		return m, ok
	}
	field, ok := bind.Member(t, name)
	return member{Field: field}, ok
}
