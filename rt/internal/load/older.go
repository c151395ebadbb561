package load

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/programtext"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// A file of version 1 or 2 holds the user's own text, with no checks and no facts. It serves
// the launches that are proved by facts from elsewhere.

const whyOlder = "an earlier clbindgen made its binary, which has no checks; compile it again"

// maxSPIRVReadings is how many readings of the source an older SPIR-V file is worth. More would
// take longer than building that source.
const maxSPIRVReadings = 32

// analyseOlder returns what is known about the code in an older file, or why not to use that.
func (l *loader) analyseOlder(f *binfile.File) (known analysis, err error) {
	switch {
	case !l.canRead():
		known.whyUnchecked = whyOlder
		known.facts, err = l.factsWithoutCompiler()
		return known, err
	case l.isLinked():
		return known, errors.New(whyOlder + ", as a linked program can have only one build")
	case isSPIRV(f):
		known.facts, err = l.factsOfOlderSPIRV()
	default:
		known.facts, err = l.factsOfOlderBinary()
	}
	switch {
	case isRefusal(err): // The source would run unchecked too.
		return analysis{whyUnchecked: err.Error()}, nil
	case err != nil:
		return known, err
	case known.facts.HasState:
		return known, errors.New(whyOlder + ", as a program with global variables can have only one build")
	}
	for i := range known.facts.Kernels {
		if k := &known.facts.Kernels[i]; k.AlwaysChecks {
			distrust(k)
		}
	}
	return known, nil
}

// FirstBuild returns the build for those of a kernel's launches that need no more than the usual one
// should have. That is the usual one, unless it is from an older file and may misalign the kernel's accesses.
func (p *Program) FirstBuild(kernel string) (*Build, error) {
	if p.file == nil || !p.file.IsOlder() || p.hasOneBuild() {
		return &p.usual, nil
	}
	k := p.Facts(kernel)
	if mayMisalign := k != nil && (k.Realigns || k.MayBeRounded && p.device.Quirks.RoundsLocalAddresses); !mayMisalign {
		return &p.usual, nil
	}
	own := p.buildsOf(kernel)
	own.Lock()
	defer own.Unlock()
	return p.kernelBuild(own, request{kernel: kernel})
}

// factsWithoutCompiler returns the facts that hold whatever a device's macros are. They may be nil.
func (l *loader) factsWithoutCompiler() (facts *reading.Facts, err error) {
	s := l.input.Spec
	if s.Reader != nil && HasSource(s) {
		if agreed, err := l.text.AgreedFacts(s.Reader, programtext.MaxReadings); err == nil {
			facts = agreed.Facts
		}
		return facts, nil
	}
	i := slices.IndexFunc(s.Facts, func(f spec.Facts) bool { return slices.Equal(f.Options, l.input.Identity.Options) })
	if i >= 0 {
		err = json.Unmarshal([]byte(s.Facts[i].JSON), &facts)
	}
	return facts, err
}

// factsOfOlderBinary is for a file that the device's own compiler made.
func (l *loader) factsOfOlderBinary() (*reading.Facts, error) {
	if agreed, err := l.text.AgreedFacts(l.input.Spec.Reader, 1); err == nil { // That spares a probe.
		return agreed.Facts, nil
	}
	if err := l.readOnce(); err != nil {
		return nil, err
	}
	return l.source.Facts(), nil
}

// factsOfOlderSPIRV is for a file that was made with clang's macros, and not the device's. A
// kernel that other macros could change gets the device's facts, and always a build of its own.
func (l *loader) factsOfOlderSPIRV() (*reading.Facts, error) {
	agreed, err := l.text.AgreedFacts(l.input.Spec.Reader, maxSPIRVReadings)
	if err != nil {
		return nil, errors.New(whyOlder + ", as it was not made with this device's macros, and " + err.Error())
	}
	if len(agreed.Disputed) == 0 {
		return agreed.Facts, nil
	}
	if err := l.readOnce(); err != nil {
		return nil, err
	}
	for i := range agreed.Facts.Kernels {
		k := &agreed.Facts.Kernels[i]
		own := l.source.Facts().Kernel(k.Name)
		switch {
		case !agreed.Disputed[k.Name]:
		case own == nil:
			k.Gaps = append(k.Gaps, reading.Gap{Place: reading.Place{File: l.input.Spec.Name}, Reason: whyOlder})
		default:
			if *k = *own; !distrust(k) {
				return nil, errors.New(whyOlder + ", as a device's macros change kernel " + k.Name)
			}
		}
	}
	return agreed.Facts, nil
}

// distrust makes a kernel's memory unprovable, so that each launch needs a build with checks.
// It reports whether the kernel has any memory.
func distrust(k *reading.Kernel) (hasMemory bool) {
	k.Objects = slices.Clone(k.Objects)
	for i := range k.Objects {
		if object := &k.Objects[i]; object.Reads || object.Writes {
			object.Unprovable, hasMemory = true, true
		}
	}
	return hasMemory
}
