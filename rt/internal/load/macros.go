package load

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
)

// readAsDevice reads a program with the macros of p's device, and calls build with the result.
// It sets in.AskDevice. The source is nil if the program could not be read; with any other, the
// error is build's.
//
// build must compile the usual or the general text with [compilation.runQuietly], and return any
// error of that. This spares most programs a probe: what nearly every compiler answers is
// assumed, and each text asserts it. If an assumption was wrong, build is called again, with
// another source. If build is nil, nothing is assumed.
func (p *Program) readAsDevice(in reading.Input, build func(reading.Source) error) (reading.Source, error) {
	c := &compiler{program: p, flags: p.device.probeFlags(in.Flags)}
	canAssert := build != nil && !hasMacrosInEnvironment() && !p.device.Quirks.ReportsLinesAtRunTime
	for round := 0; ; round++ {
		// The second round assumes too. Its text is then the one that a later process writes
		// from the saved answers, and finds in the driver's cache.
		c.mayAssume, c.assumed = canAssert && round < 2, nil
		source, err := c.read(in, build)
		if err == nil || len(c.assumed) == 0 {
			return source, err
		}
		c.mayAssume = false
		answers, failure := c.ask(c.assumed)
		isRight := func(q reading.Question, answer string) bool { return answer == q.Expected }
		if failure == nil && slices.EqualFunc(c.assumed, answers, isRight) && !errors.Is(err, errWrongAssumption) {
			return source, err
		}
	}
}

var errWrongAssumption = errors.New("the compiler has other macros than were assumed")

// probeFlags returns a program's flags, changed so that a probe gives no warning.
func (d *Device) probeFlags(flags []string) string { return strings.Join(d.quiet(flags), " ") }

// checkAssumptions returns errWrongAssumption if the compiler has skipped a text that asserts some.
func checkAssumptions(built cl.Program) error {
	names, err := kernelNames(built)
	if err == nil && slices.Contains(names, reading.WrongAssumption) {
		return errWrongAssumption
	}
	return err
}

// compiler answers questions about the macros of one device under some flags.
type compiler struct {
	program   *Program
	flags     string
	mayAssume bool
	// assumed lists the questions that got their expected answer without being asked.
	assumed []reading.Question
}

func (c *compiler) read(in reading.Input, build func(reading.Source) error) (reading.Source, error) {
	in.AskDevice, in.Extensions = c.ask, c.program.device.Extensions
	source, err := c.program.input.Spec.Reader(in)
	if err != nil || build == nil {
		return source, err
	}
	source = asserting{source, c.assumed}
	return source, build(source)
}

// ask implements [reading.AskDevice].
func (c *compiler) ask(questions []reading.Question) ([]string, error) {
	memory := c.memory()
	answers := make([]string, len(questions))
	var unknown []reading.Question
	var indices []int // of the unknown ones
	for i, q := range questions {
		if q == reading.GenericPointers && c.program.device.Quirks.AlwaysGenericPointers {
			answers[i] = reading.Yes
			continue
		}
		if q == reading.GenericPointers && !c.claimsGenericPointers() {
			q.Expected = reading.No
		}
		answer, isKnown := memory.recall(q)
		switch {
		// An expected answer is asserted even if it is known. The text then does not depend on
		// what was asked before, and so the driver finds it in its own cache.
		case c.mayAssume && q.Expected != "" && (!isKnown || answer == q.Expected):
			answers[i], c.assumed = q.Expected, append(c.assumed, q)
		case isKnown:
			answers[i] = answer
		default:
			unknown, indices = append(unknown, q), append(indices, i)
		}
	}
	if len(unknown) == 0 {
		return answers, nil
	}
	c.program.debug("asking the compiler about its macros", slog.Int("questions", len(unknown)))
	probe := reading.ListKernels(c.listKernels).AskDevice
	if slices.ContainsFunc(unknown, func(q reading.Question) bool { return q.Kind == reading.Expansion }) {
		probe = reading.RunProbe(c.runProbe).AskDevice
	}
	learned, err := probe(unknown)
	if err != nil {
		return nil, err
	}
	for n, i := range indices {
		answers[i] = learned[n]
	}
	if err := memory.remember(unknown, learned); err != nil {
		c.program.debug("could not save the compiler's answers", reason(err))
	}
	return answers, nil
}

// claimsGenericPointers reports whether the device says that it has the generic address space.
// Only then is its compiler likely to use that. A device before OpenCL 3.0 does not say.
func (c *compiler) claimsGenericPointers() bool {
	claim, err := cl.Value[uint32](c.program.device.Handle, cl.DeviceGenericAddressSpaceSupport)
	return err == nil && claim != 0
}

// listKernels implements [reading.ListKernels].
func (c *compiler) listKernels(source string) (names []string, err error) {
	err = c.withProbe(source, func(probe cl.Program) (err error) {
		names, err = kernelNames(probe)
		return err
	})
	return names, err
}

// runProbe implements [reading.RunProbe].
func (c *compiler) runProbe(source, kernel string, output []byte) error {
	return c.withProbe(source, func(probe cl.Program) error { return c.program.device.RunOnce(probe, kernel, nil, output) })
}

// withProbe builds a source, and lends the result to use.
func (c *compiler) withProbe(source string, use func(cl.Program) error) (err error) {
	device := &c.program.device
	probe, err := device.Context.CreateProgramWithSource(device.silencer() + "\n" + source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, probe.Release()) }()
	if err := probe.Build(device.Handle, c.flags); err != nil {
		log, _ := cl.String(probe.On(device.Handle), cl.ProgramBuildLog) // The error does without it.
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(log))
	}
	return use(probe)
}

// asserting is a source whose texts of the whole program assert some assumptions. A kernel's build
// comes after one of those has passed.
type asserting struct {
	reading.Source
	assumed []reading.Question
}

func (a asserting) Usual() reading.Text   { return a.add(a.Source.Usual()) }
func (a asserting) General() reading.Text { return a.add(a.Source.General()) }

func (a asserting) add(text reading.Text) reading.Text {
	text.Source = reading.Assert(a.assumed, text.Source)
	return text
}
