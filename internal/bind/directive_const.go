package bind

import (
	"go/constant"
	"strconv"

	"github.com/clbindgen/clbindgen/internal/clc"
	"github.com/clbindgen/clbindgen/internal/clc/describe"
	"github.com/clbindgen/clbindgen/internal/goname"
	"github.com/clbindgen/clbindgen/internal/launchexpr"
)

// readConsts evaluates the constants that //clbindgen:const and -const export.
func (b *binder) readConsts() {
	b.consts = map[string]*clc.Const{}
	b.constsByGoName = map[string]*clc.Const{}
	for _, d := range b.programDirectives("const") {
		names := describe.Words(d)
		if len(names) == 0 {
			b.faults.At(d.Pos, "//clbindgen:const needs the name of a macro or enumerator")
		}
		for _, name := range names {
			if err := b.exportConst(name); err != nil {
				b.faults.At(d.ArgsPos, "%v", err)
			}
		}
	}
	// A flag applies to all of a run's programs, and only one need have the constant.
	for _, rule := range b.flags.consts.rules {
		if rule.covers(&b.program.Input) {
			rule.err = b.exportConst(rule.pattern)
			rule.used = rule.used || rule.err == nil
		}
	}
}

// exportMentioned exports the constants that some expressions name, as there is no -const at
// run time. The device then checks that they have the values which the directives were given.
func (b *binder) exportMentioned(list *launchexpr.List) {
	for _, name := range list.Names() {
		if b.program.TunableIndex(name) < 0 {
			_ = b.exportConst(name) // Most names are no constants.
		}
	}
}

func (b *binder) exportConst(name string) error {
	if b.consts[name] != nil {
		return nil
	}
	c, err := b.program.Model.Const(name)
	if err != nil {
		return err
	}
	b.program.Consts = append(b.program.Consts, c)
	b.consts[name] = c
	if goName := goname.Const(name); b.constsByGoName[goName] == nil {
		b.constsByGoName[goName] = c
	}
	return nil
}

// HasConst reports whether the program has a macro or enumerator of that name
// with a constant value, exported or not.
func (p *Program) HasConst(name string) bool {
	_, err := p.Model.Const(name)
	return err == nil
}

// GoValue returns the value that a constant has in Go. For a float, that is the
// shortest decimal that rounds to it, so 0.1f becomes 0.1.
func GoValue(c *clc.Const) constant.Value {
	if c.Value.Kind() != constant.Float || c.Type.Kind == clc.Double {
		return c.Value
	}
	f, _ := constant.Float64Val(c.Value)
	f, _ = strconv.ParseFloat(strconv.FormatFloat(f, 'g', -1, 32), 64)
	return constant.MakeFloat64(f)
}
