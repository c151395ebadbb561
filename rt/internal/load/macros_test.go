package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/quirk"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// readingCost is what it took to read and build a program.
type readingCost struct{ probes, builds int }

// readAndRun reads the body of a kernel on a device whose compiler gets some flags, and returns
// the number that it writes. A -D among them is hidden from the front end, as a driver's own is.
func readAndRun(t *testing.T, d Device, body string, flags ...string) (value byte, cost readingCost) {
	t.Helper()
	memories.byName = map[string]*memory{} // as in a new process
	count := func(in reading.Input) (reading.Source, error) {
		ask := in.AskDevice
		in.AskDevice = func(questions []reading.Question) ([]string, error) {
			m := (&compiler{program: &Program{device: d}, flags: d.probeFlags(flags)}).memory()
			known := len(m.answers)
			defer func() { cost.probes += min(len(m.answers)-known, 1) }()
			return ask(questions)
		}
		return device.Read(in)
	}
	p := &Program{input: Input{Spec: &spec.Program{Name: "test", Reader: count}}, device: d}
	c := &compiler{program: p, flags: d.probeFlags(flags)}
	output := make([]byte, 1)
	_, err := p.readAsDevice(reading.Input{
		Text: "kernel void k(global char *out) {\n" + body + "\n}\n", Flags: flags,
		Directives: map[string]reading.Directives{"k": {Unchecked: true}},
		Place:      func(line int) reading.Place { return reading.Place{Line: line} },
	}, func(source reading.Source) error {
		cost.builds++
		return c.withProbe(source.Usual().Source, func(built cl.Program) error {
			if err := checkAssumptions(built); err != nil {
				return err
			}
			return d.RunOnce(built, "k", nil, output)
		})
	})
	require.NoError(t, err)
	return output[0], cost
}

const withDefault = "#ifndef WIDTH\n#define WIDTH 8\n#endif\nout[0] = WIDTH;"

func TestOrdinaryProgramsNeedNoProbe(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	const guards = "#if !defined(__COMMON_H__) && defined(__OPENCL_VERSION__) && !DEBUG\n#ifndef M_PI_F\n#error\n#endif\n"
	value, cost := readAndRun(t, openDevice(t), guards+withDefault+"\nout[0] += sqrt(4.0f);\n#endif")
	require.EqualValues(t, 10, value)
	require.Equal(t, readingCost{builds: 1}, cost)
}

func TestWrongAssumptionsAreFound(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	d := openDevice(t)
	for _, body := range []string{
		withDefault,
		"char a[WIDTH]; out[0] = sizeof(a);",
		"#ifndef WIDTH\n#error give a width\n#endif\nout[0] = 4;",
		"#ifdef WIDTH\nout[0] = 4;\n#endif\n#undef WIDTH\nint WIDTH;",
		"#define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)\nout[0] = TEXT(WIDTH)[0] - '0';",
	} {
		value, _ := readAndRun(t, d, body, "-DWIDTH=4")
		require.EqualValues(t, 4, value, body)
	}
}

// Some drivers count a compiler's errors on stderr, so a wrong assumption must cause none.
func TestWrongAssumptionIsNoErrorAndIsRemembered(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", t.TempDir())
	d := openDevice(t)
	c := &compiler{program: &Program{device: d}, flags: d.probeFlags([]string{"-DWIDTH=4"})}
	assumed := []reading.Question{{Kind: reading.IsDefined, Text: "WIDTH", Expected: reading.No}}
	require.ErrorIs(t, c.withProbe(reading.Assert(assumed, "constant int WIDTH = 1;"), checkAssumptions), errWrongAssumption)

	for _, builds := range []int{2, 1} {
		value, cost := readAndRun(t, d, withDefault, "-DWIDTH=4")
		require.EqualValues(t, 4, value)
		require.Equal(t, builds, cost.builds)
	}
}

func TestAnswersAreSaved(t *testing.T) {
	d, folder := openDevice(t), t.TempDir()
	const body = "#if __OPENCL_VERSION__ >= 100 && defined(__FAST)\nout[0] = 1;\n#else\nout[0] = 2;\n#endif"
	expect := func(want byte, probes int, flags ...string) {
		t.Helper()
		value, cost := readAndRun(t, d, body, flags...)
		require.Equal(t, want, value)
		require.Equal(t, readingCost{probes, 1}, cost)
	}
	t.Setenv("CLBINDGEN_CACHE", folder)
	expect(2, 1)
	expect(2, 0)

	files, err := filepath.Glob(filepath.Join(folder, "*"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	saved, err := os.ReadFile(files[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(files[0], []byte(strings.ReplaceAll(string(saved), `"0"`, `"1"`)), 0o600))
	expect(2, 1)

	// Each of these makes it another compiler.
	expect(1, 1, "-D__FAST")
	d.Target.Driver = "2"
	expect(2, 1)
	t.Setenv("GPU_DEVICE_ORDINAL", "0")
	expect(2, 1)

	t.Setenv("CLBINDGEN_CACHE", "off")
	expect(2, 1)
	t.Setenv("CLBINDGEN_CACHE", files[0]) // No folder can be made there.
	expect(2, 1)
}

func TestGenericPointersAreAsTheCompilerHasThem(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	d := openDevice(t)
	d.Quirks = quirk.Of(quirk.Driver{Platform: d.Target.Platform})
	c := &compiler{program: &Program{input: Input{Spec: &spec.Program{}}, device: d}, flags: d.probeFlags(nil), mayAssume: true}
	answers, err := c.ask([]reading.Question{reading.GenericPointers})
	require.NoError(t, err)
	build := func(text string) error { return c.withProbe(text, checkAssumptions) }
	require.NoError(t, build(reading.Assert(c.assumed, "kernel void k() {}")))
	isGeneric := build("kernel void k(global int *g) { int *p = g; *p = 1; }") == nil
	require.Equal(t, isGeneric, answers[0] == reading.Yes)
}
