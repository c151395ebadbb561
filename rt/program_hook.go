package rt

import (
	"github.com/clbindgen/clbindgen/internal/rthook"
	"github.com/clbindgen/clbindgen/rt/spec"
)

func init() {
	rthook.CanChooseSubscripts = func(d rthook.Device) bool { return !d.(*Device).quirks.MisvectorizesChoices }
	rthook.Spec = func(p rthook.Program) spec.Program {
		if r := p.(*Program).reference(); r != nil {
			return r.State.spec
		}
		return spec.Program{}
	}
	rthook.ApplyChoice = func(p rthook.Program, c spec.Choice) (rthook.Program, error) {
		return p.(*Program).withChoice(c)
	}
}
