package load

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clbindgen/clbindgen/rt/cl"
)

// refusal is a failure to get checks that would only happen again. The kernel then runs without
// them, as not every compiler can be tested, and a customer's machine must not fail for them.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

const refusedWithChecks = "the driver refuses it with checks"

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }

// refuse makes a refusal of an error, unless that is nil or may pass.
func refuse(what string, err error) error {
	if err == nil || isShortage(err) {
		return err
	}
	return refusal{fmt.Errorf("%s: %w", what, err)}
}

// isShortage reports a lack of memory or resources, which says nothing about the program.
func isShortage(err error) bool {
	return errors.Is(err, cl.OutOfHostMemory) || errors.Is(err, cl.OutOfResources) || errors.Is(err, cl.MemObjectAllocationFailure)
}

// confirmFailure takes a step that checks depend on, and takes it again if its failure names
// no place in the source. A compiler also fails when a signal interrupts it, and that must
// not leave a program unchecked.
func confirmFailure(step func() error) error {
	err := step()
	var refused *CompileError
	if err == nil || isShortage(err) || errors.Is(err, errWrongAssumption) || errors.As(err, &refused) && slices.ContainsFunc(refused.Messages, isError) {
		return err
	}
	return step()
}

// whyNoSource is for a program that needs a build which its file does not give, and cannot compile one.
func (p *Program) whyNoSource() error {
	if !p.storesGeneral() {
		return refusal{errors.New("its binary has no general build: " + p.file.Reading.NoGeneral)}
	}
	if _, err := p.generalBuild(); isRefusal(err) {
		return err
	}
	return refusal{errors.New("with checks it does not fit in groups this large, and there is no source to build it for them")}
}
