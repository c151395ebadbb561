package load

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Some drivers misread unions, packed structs, and images or samplers that a
// typedef names. The generator adapts such parameters so that none does. This file
// is about those that are not adapted: in the binaries and cache entries of
// earlier releases, and in the few kernels that the generator cannot change.

const pointerSize = int(unsafe.Sizeof(uintptr(0)))

// CheckParams refuses a kernel object if the driver would misread an argument of it.
// The error then matches errors.ErrUnsupported. args counts those that it takes, with its checks'.
func (p *Program) CheckParams(handle cl.Kernel, k *spec.Kernel, args int) error {
	if i := slices.IndexFunc(p.kernels, func(built spec.Kernel) bool { return built.Name == k.Name }); i >= 0 {
		k = &p.kernels[i]
	}
	for i, param := range k.Params {
		err := p.device.checkParam(handle, k, i, args)
		if errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("parameter %s: %w; %s", param.Name, err, p.advice(param))
		}
		if err != nil {
			return fmt.Errorf("parameter %s: %w", param.Name, err)
		}
	}
	return nil
}

// advice says how to get a parameter that the driver misreads to work.
func (p *Program) advice(param spec.Param) string {
	change := "write its type without the typedef"
	if param.Kind == spec.Value {
		change = "pass it in a buffer"
	}
	if !HasSource(p.input.Spec) || !p.device.HasCompiler {
		return "delete the binary, then compile and generate with the latest clbindgen, or else " + change
	}
	return change
}

// checkParam says why the driver would misread the parameter at an index.
func (d *Device) checkParam(handle cl.Kernel, k *spec.Kernel, index, args int) error {
	param := k.Params[index]
	// Even an adapted image is tested, since the device's macros may have chosen
	// another definition of the kernel.
	if param.Kind >= spec.Sampler {
		return d.checkNotPointer(handle, index, args)
	}
	if param.UsesPadding && !param.Adapted {
		if err := d.prove(&unionProbe); err != nil {
			return err
		}
	}
	if param.Misaligned && !param.Adapted {
		return d.prove(&packingProbe)
	}
	return nil
}

// checkNotPointer refuses an image or sampler parameter that the driver takes for a
// pointer. The driver shows that by accepting NULL, which only a pointer may be.
func (d *Device) checkNotPointer(handle cl.Kernel, index, params int) error {
	if !d.Quirks.TakesTypedefsForPointers {
		return nil
	}
	launcher := cl.NewLauncher(handle, 2)
	launcher.SetLocal(index, pointerSize)  // This passes NULL.
	launcher.SetLocal(params, pointerSize) // There is no such parameter, so nothing is launched.
	refused, err := launcher.Enqueue(0, cl.Sync{})
	switch {
	case errors.Is(err, cl.OutOfHostMemory), errors.Is(err, cl.OutOfResources):
		return err
	case refused == params:
		return fmt.Errorf("%w: %s misreads an image or sampler whose type is a typedef", errors.ErrUnsupported, d.Name)
	}
	return nil
}

// asBuilt returns a copy of the kernels in which Adapted describes f's code, which may be
// older than the source.
func asBuilt(kernels []spec.Kernel, f *binfile.File) []spec.Kernel {
	stored := map[string][]binfile.Param{}
	for _, k := range f.Kernels {
		stored[k.Name] = k.Params
	}
	kernels = slices.Clone(kernels)
	for i, k := range kernels {
		params := slices.Clone(k.Params)
		for j := range params {
			params[j].Adapted = j < len(stored[k.Name]) && stored[k.Name][j].Adapted
		}
		kernels[i].Params = params
	}
	return kernels
}

// checkAgainstSource refuses a program made from a file if the source would do
// better: the source adapts a parameter, the file does not, and the driver may
// misread it. built is the result of asBuilt.
func (l *loader) checkAgainstSource(handle cl.Program, built []spec.Kernel) error {
	if !HasSource(l.input.Spec) || !l.device.HasCompiler {
		return nil // Only the kernels with such parameters are refused.
	}
	for i, k := range l.input.Spec.Kernels {
		for j, param := range k.Params {
			if !param.Adapted || built[i].Params[j].Adapted {
				continue
			}
			if err := l.checkUnadapted(handle, &built[i], j); err != nil {
				return fmt.Errorf("an earlier clbindgen made it, so kernel %s may not get parameter %s: %w", k.Name, param.Name, err)
			}
		}
	}
	return nil
}

// checkUnadapted says why the driver may misread a parameter of a built program.
func (l *loader) checkUnadapted(handle cl.Program, k *spec.Kernel, index int) error {
	if param := k.Params[index]; param.Kind == spec.Value {
		if !param.UsesPadding && !param.Misaligned {
			return nil
		}
		// Doubt costs only a build here. A driver that fails either probe copies
		// values member by member, and has rarer faults than a probe shows.
		if err := l.device.prove(&unionProbe); err != nil {
			return err
		}
		return l.device.prove(&packingProbe)
	}
	program := Build{Handle: handle, program: &Program{device: l.device}}
	kernel, err := program.CreateKernel(k.Name)
	if err != nil {
		return nil //nolint:nilerr // The device's macros may leave it out. A launch reports that.
	}
	args, err := cl.Value[uint32](kernel, cl.KernelNumArgs) // Checks add some.
	if err == nil {
		err = l.device.checkParam(kernel, k, index, int(args))
	}
	return errors.Join(err, kernel.Release())
}
