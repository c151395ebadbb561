package load

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// CreateKernel returns a new kernel object, which the caller releases.
func (b *Build) CreateKernel(name string) (cl.Kernel, error) {
	p := b.program
	recursion := p.checkKernelsForRecursion(name)
	if _, hasChecks := b.Checks.Kernels[name]; hasChecks {
		name += b.Checks.Suffix
	}
	if err := cmp.Or(p.device.checkKernelName(name), recursion); err != nil {
		return 0, err
	}
	kernel, err := b.Handle.CreateKernel(name)
	if prefix := p.device.Quirks.BuiltinPrefix; prefix != "" && errors.Is(err, cl.InvalidKernelName) {
		return b.Handle.CreateKernel(prefix + name)
	}
	return kernel, err
}

func (d *Device) checkKernelName(name string) error {
	if most := d.Quirks.MaxKernelName; most > 0 && len(name) > most {
		return fmt.Errorf("%w: %s cannot compile a kernel whose name has more than %d bytes, and %.20s… has %d",
			errors.ErrUnsupported, d.Name, most, name, len(name))
	}
	return nil
}

// kernelNames returns the names of all the kernels that the driver has built.
func kernelNames(built cl.Program) ([]string, error) {
	names, err := cl.String(built, cl.ProgramKernelNames)
	return strings.FieldsFunc(names, func(r rune) bool { return r == ';' }), err
}

// checkKernelNames is called before a request that makes the driver compile every kernel.
func (p *Program) checkKernelNames() error {
	if p.device.Quirks.MaxKernelName == 0 {
		return nil
	}
	names, err := kernelNames(p.usual.Handle)
	for _, name := range names {
		err = cmp.Or(err, p.device.checkKernelName(name))
	}
	return err
}
