package bind

import (
	"go/constant"
	"slices"

	"github.com/clbindgen/clbindgen/internal/launchexpr"
	"github.com/clbindgen/clbindgen/parser"
)

// maxGroup is far above any device's limit, and keeps products within an int.
const maxGroup = 1 << 20

// readGroup reads //clbindgen:group, the default group size.
func readGroup(b *binder, k *Kernel, d parser.Directive) {
	k.group = b.parseSizes(d)
}

// applyGroup evaluates the directive, and checks it against the work size.
func (b *binder) applyGroup(k *Kernel) {
	var group [3]int
	for i := range k.group.Len() {
		size, err := k.group.Integer(i, groupScope{b, k})
		if err != nil {
			b.faults = append(b.faults, k.group.Locate(err))
			return
		}
		n, _ := constant.Int64Val(size.Info().Value)
		if n < 1 || n > maxGroup {
			b.faults.At(k.group.PosOf(k.group.Span(i).Offset), "a group size must be from 1 to %d, not %d", maxGroup, n)
			return
		}
		group[i] = int(n)
	}
	padded := [3]int{max(group[0], 1), max(group[1], 1), max(group[2], 1)}
	switch {
	case k.ReqdGroup[0] != 0 && padded != k.ReqdGroup:
		b.faults.At(k.group.Pos, "the group contradicts the kernel's reqd_work_group_size(%d, %d, %d)",
			k.ReqdGroup[0], k.ReqdGroup[1], k.ReqdGroup[2])
	case k.size.dims != 0 && k.size.dims != k.group.Len():
		b.faults.At(k.group.Pos, "the group is %d-D, but the work size is %d-D", k.group.Len(), k.size.dims)
	}
	k.size.group = group
}

// groupScope is the [launchexpr.Scope] of a group size, which holds only the
// exported constants.
type groupScope struct {
	binder *binder
	kernel *Kernel
}

func (s groupScope) Value(name launchexpr.Span, fields []launchexpr.Span) (launchexpr.Expr, error) {
	c := s.binder.consts[name.Text]
	if c == nil && !s.declaredInC(name.Text) {
		c = s.binder.constsByGoName[name.Text]
	}
	if c == nil || len(fields) > 0 {
		text := name.Text
		for _, field := range fields {
			text += "." + field.Text
		}
		return nil, notInGroup(name, text)
	}
	return &launchexpr.Const{Name: c.Name, Common: launchexpr.Common{Value: GoValue(c)}}, nil
}

// declaredInC reports whether name is a parameter, macro or enumerator. Such a
// name is never taken for the Go name of another constant.
func (s groupScope) declaredInC(name string) bool {
	isParam := slices.ContainsFunc(s.kernel.Params, func(p parser.Param) bool { return p.Name == name })
	return isParam || s.binder.program.HasConst(name)
}

func (groupScope) Pointer(name launchexpr.Span) (int, error) {
	return 0, notInGroup(name, name.Text)
}

func (groupScope) Image(_ string, name launchexpr.Span) (int, error) {
	return 0, notInGroup(name, name.Text)
}

func (groupScope) LaunchSize(call launchexpr.Span) error { return notInGroup(call, call.Text) }

func notInGroup(at launchexpr.Span, text string) error {
	return at.Errorf("%s is not an exported constant; a group is made of numbers and names given to //clbindgen:const", text)
}
