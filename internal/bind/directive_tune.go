package bind

import (
	"go/constant"
	"math"
	"regexp"
	"slices"

	"github.com/clbindgen/clbindgen/internal/buildlog"
	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// maxTunables limits a program's tuned macros.
const maxTunables = 64

// The two forms of //clbindgen:tune, up to where their expressions start.
var (
	valuesStart    = regexp.MustCompile(`^\s*([A-Za-z_]\w*)\s*=`)
	conditionStart = regexp.MustCompile(`^\s*where\b`)
)

// readTuning reads the //clbindgen:tune directives. One may come up several times, as when
// it stands above a macro that makes many kernels.
func (b *binder) readTuning() {
	b.defaults = tuning.Macros{}
	var conditions []clc.Directive
	for _, d := range b.programDirectives("tune") {
		if match := valuesStart.FindStringSubmatch(d.Args); match != nil {
			b.readTunable(match[1], withoutPrefix(d, match[0]))
		} else if start := conditionStart.FindString(d.Args); start != "" {
			conditions = append(conditions, withoutPrefix(d, start))
		} else {
			b.faults.At(d.Pos, "write //clbindgen:tune NAME = 8, 16, 32, or //clbindgen:tune where CONDITION")
		}
	}
	for _, d := range conditions {
		b.readWhere(d)
	}
}

func withoutPrefix(d clc.Directive, prefix string) clc.Directive {
	d.Args, d.ArgsPos.Col = d.Args[len(prefix):], d.ArgsPos.Col+len(prefix)
	return d
}

func (b *binder) readTunable(name string, d clc.Directive) {
	space := &b.program.Spec
	values := b.readValues(d)
	if values == nil {
		return
	}
	if i := b.program.TunableIndex(name); i >= 0 {
		if !slices.Equal(space.Tunables[i].Values, values) {
			b.faults.At(d.Pos, "%s is already tuned, over other values", name)
		}
		return
	}
	c, err := b.program.Model.Const(name)
	switch {
	case len(space.Tunables) == maxTunables:
		b.faults.At(d.Pos, "the program has more than the limit of %d tuned macros", maxTunables)
	case err != nil:
		b.faults.At(d.Pos, "%v; a tuned macro needs a default, from -D or from a #define under #ifndef %s", err, name)
	case b.consts[name] != nil:
		b.faults.At(d.Pos, "%s cannot be both tuned and exported as a constant", name)
	case !isInt32(c.Value):
		b.faults.At(d.Pos, "the default of %s is %s, but a tuned macro must be an int", name, c.Value)
	default:
		b.defaults[name], _ = constant.Int64Val(c.Value)
		space.Tunables = append(space.Tunables, spec.Tunable{Name: name, Values: values})
		if option := tuning.Option(name, b.defaults[name]); clopt.Definitions(space.Options)[name] != c.Value.ExactString() {
			space.Options = append(slices.Clip(space.Options), option)
		}
	}
}

// readValues returns nil if they have a fault.
func (b *binder) readValues(d clc.Directive) (values []int64) {
	list := b.parseExpressions(d)
	if list == nil {
		return nil
	}
	if list.Len() == 0 {
		b.faults.At(d.Pos, "//clbindgen:tune needs the values to try, separated by commas")
	}
	for i := range list.Len() {
		e, err := list.Integer(i, constantScope{binder: b, what: "a value to try"})
		if err == nil && (e.Info().Value == nil || !isInt32(e.Info().Value)) {
			err = list.Span(i).Errorf("%s is not a constant that fits in an int", list.Span(i).Text)
		}
		if err != nil {
			b.faults = append(b.faults, list.Locate(err))
			return nil
		}
		if n, _ := constant.Int64Val(e.Info().Value); !slices.Contains(values, n) {
			values = append(values, n)
		}
	}
	return values
}

func isInt32(v constant.Value) bool {
	if v.Kind() != constant.Int {
		return false
	}
	n, isExact := constant.Int64Val(v)
	return isExact && math.MinInt32 <= n && n <= math.MaxInt32
}

func (b *binder) readWhere(d clc.Directive) {
	list := b.parseExpressions(d)
	if list == nil {
		return
	}
	if list.Len() != 1 {
		b.faults.At(d.Pos, "//clbindgen:tune where takes one condition; join several with &&")
		return
	}
	e, err := list.Condition(0, constantScope{binder: b, what: "a condition for tuning"})
	var condition spec.Formula
	if err == nil {
		condition, err = formulaOf(e, list.Span(0))
	}
	space := &b.program.Spec
	switch {
	case err != nil:
		b.faults = append(b.faults, list.Locate(err))
	case tuning.Broken(&spec.Program{Where: []spec.Formula{condition}}, b.defaults) != nil:
		b.faults.At(d.Pos, "the defaults, %s, break this condition", tuning.Format(space, b.defaults))
	case !slices.Contains(space.Where, condition):
		space.Where = append(space.Where, condition)
	}
}

// TunableIndex returns the index of a macro in p.Spec.Tunables, or -1 if it is not tuned.
func (p *Program) TunableIndex(name string) int {
	return slices.IndexFunc(p.Spec.Tunables, func(t spec.Tunable) bool { return t.Name == name })
}

// checkTunablesCanChange reports a tuned macro that the source defines whatever the options say.
func (p *Program) checkTunablesCanChange() error {
	if o, ok := clopt.CertainOverride(p.Spec.Source, tuning.Names(&p.Spec)); ok {
		file, line := buildlog.Map{Name: p.Spec.Name, Lines: p.Spec.Lines}.Place(o.Line)
		return &clc.Error{Pos: clc.Pos{File: file, Line: line, Col: 1}, Msg: o.Name + " is tuned, but " + o.Advice()}
	}
	return nil
}
