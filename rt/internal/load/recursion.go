package load

import (
	"errors"
	"fmt"

	"github.com/clbindgen/clbindgen/internal/clopt"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// recursions returns the recursive calls that the driver will surely meet.
func (p *Program) recursions() []spec.Recursion {
	all := p.input.Spec.Recursions
	if len(all) == 0 {
		return nil
	}
	// Both lists of options have been parsed before.
	generated, _ := clopt.Parse(p.input.Spec.Options)
	now, _ := clopt.Parse(p.input.Identity.Options)
	if now.Preamble != generated.Preamble {
		return nil // Another macro may have removed them.
	}
	return all
}

// checkBuildForRecursion is called before an executable is built from source or SPIR-V.
func (p *Program) checkBuildForRecursion() error {
	if list := p.recursions(); len(list) > 0 && p.device.Quirks.RecursionCrashesBuild {
		return p.recursionError(list[0], "build its program")
	}
	return nil
}

// checkKernelsForRecursion is called before a request that makes the driver compile the
// named kernel, or all of them if the name is empty.
func (p *Program) checkKernelsForRecursion(name string) error {
	if !p.device.Quirks.RecursionBreaksKernel || p.Origin != FromSource {
		return nil
	}
	for _, r := range p.recursions() {
		if name == "" || name == r.Kernel {
			return p.recursionError(r, "compile that kernel")
		}
	}
	return nil
}

func (p *Program) recursionError(r spec.Recursion, task string) error {
	return fmt.Errorf("%w: %s:%d: kernel %s reaches a recursive call of %s, so %s cannot %s; OpenCL C forbids recursion, so use a loop",
		errors.ErrUnsupported, r.File, r.Line, r.Kernel, r.Function, p.device.Name, task)
}
