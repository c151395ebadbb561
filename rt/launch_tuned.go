package rt

import (
	"github.com/clbindgen/clbindgen/internal/tuning"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
)

// tunedMacros holds the values that a kernel object was built with, in the order of its
// binding's Tunables. It never changes.
type tunedMacros struct {
	values []int
	// err is set instead if another program than the binding's does not define them.
	err error
	// defined holds every macro that the build's options give an integer, by name.
	defined tuning.Macros
}

// Tuned is for generated code, and not for users. It returns q as a launch that knows the
// values of the kernel's tuned macros, for the directives that name one. It builds the
// program if need be.
func (k *Kernel) Tuned(q Target) (Launch, error) {
	var l Launch
	l.setTo(q)
	queue, o, err := k.lockObjectFor(&l)
	if err != nil {
		return Launch{}, k.annotate(err)
	}
	l.macros = o.macros
	queue.launchLock.Unlock()
	if l.macros.err != nil {
		return Launch{}, k.annotate(l.macros.err)
	}
	return l, nil
}

// Macro is for generated code, and not for users. It returns the value of one of the
// program's tuned macros, by its index. That is 0 unless l is from [Kernel.Tuned].
func (l Launch) Macro(index int) int {
	if l.macros == nil || uint(index) >= uint(len(l.macros.values)) {
		return 0
	}
	return l.macros.values[index]
}

// tunedMacros returns the values in a build of k, and the default group that follows from them.
func (k *kernelState) tunedMacros(b *build) (_ *tunedMacros, group [3]int, err error) {
	tuned := &tunedMacros{defined: tuning.Defined(b.options())}
	macros, err := tuning.Read(k.binding, b.options())
	if err != nil {
		tuned.err = errs.BadArgument("program %s: %v", b.program.spec.Name, err)
		if len(k.spec.TunedGroup) > 0 {
			return nil, group, tuned.err
		}
		return tuned, k.spec.Group, nil
	}
	if group, err = tuning.Group(&k.spec, tuned.defined); err != nil {
		return nil, group, errs.BadArgument("with %s, %v", tuning.Format(k.binding, macros), err)
	}
	for _, t := range k.binding.Tunables {
		tuned.values = append(tuned.values, int(macros[t.Name]))
	}
	return tuned, group, nil
}
