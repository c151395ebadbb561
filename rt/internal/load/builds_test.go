package load

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/bounds"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/format/binfile"
	"github.com/clbindgen/clbindgen/internal/reading"
	"github.com/clbindgen/clbindgen/rt/cl"
	"github.com/clbindgen/clbindgen/rt/internal/errs"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// Its usual build checks a.
const scatter = "kernel void k(global int *a, global int *at) { a[*at] = 1; }"

func readInput(source string) Input {
	input := inputOf(source)
	input.Spec.Reader = device.Read
	input.Spec.Kernels = []spec.Kernel{{Name: "k", Params: []spec.Param{{Name: "a", Kind: spec.Global}, {Name: "at", Kind: spec.Global}}}}
	return input
}

func mustLoad(t *testing.T, input Input, d Device) *Program {
	t.Setenv("CLBINDGEN_CACHE", "off")
	p, err := Load(input, d)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, p.Release()) })
	return p
}

// describe asks the driver how many arguments kernel k takes in a build, and what group it requires.
func describe(t *testing.T, b *Build) (args uint32, group [3]int) {
	kernel, err := b.CreateKernel("k")
	require.NoError(t, err)
	args, err = cl.Value[uint32](kernel, cl.KernelNumArgs)
	require.NoError(t, err)
	group, err = cl.Value[[3]int](kernel.On(b.program.device.Handle), cl.KernelCompileWorkGroupSize)
	require.NoError(t, err)
	require.NoError(t, kernel.Release())
	return args, group
}

func TestBuildInGroups(t *testing.T) {
	p, both := mustLoad(t, readInput(scatter), openDevice(t)), bounds.ObjectSet{3}
	b, err := p.BuildFor("k", both, Variant{Group: [3]int{4, 2, 1}})
	require.NoError(t, err)
	args, group := describe(t, b)
	require.EqualValues(t, 6, args)
	require.Equal(t, [3]int{4, 2, 1}, group)
	again, err := p.BuildFor("k", nil, Variant{Group: group})
	require.NoError(t, err)
	require.Same(t, b, again)
	require.Empty(t, p.Unchecked("k"))

	for n := 1; n < maxGroupBuilds; n++ {
		_, err = p.BuildFor("k", both, Variant{Group: [3]int{n, 1, 1}})
		require.NoError(t, err)
	}
	_, err = p.BuildFor("k", both, Variant{Group: [3]int{1, 1, 2}})
	require.ErrorIs(t, err, errs.ErrArgument)
}

// refusingGroups is a source whose builds for a group do not compile.
type refusingGroups struct{ reading.Source }

func (s refusingGroups) Kernel(b reading.KernelBuild) reading.Text {
	text := s.Source.Kernel(b)
	if b.Group != [3]int{} {
		text.Source += "no such thing;"
	}
	return text
}

func TestOwnTextRunsInGroupsThatChecksDoNotFit(t *testing.T) {
	input := readInput(scatter)
	input.Spec.Reader = func(in reading.Input) (reading.Source, error) {
		source, err := device.Read(in)
		return refusingGroups{source}, err
	}
	p := mustLoad(t, input, openDevice(t))
	b, err := p.BuildFor("k", nil, Variant{Group: [3]int{4, 1, 1}})
	require.NoError(t, err)
	args, _ := describe(t, b)
	require.EqualValues(t, 2, args)
	require.Empty(t, b.Checks.Kernels)
	require.Equal(t, []string{b.Unchecked}, p.Unchecked("k"))

	b, err = p.BuildFor("k", bounds.ObjectSet{3}, Variant{})
	require.NoError(t, err)
	require.Empty(t, b.Unchecked, "other groups keep their checks")
}

// withOlderBinary embeds the file that an earlier release would have made.
func withOlderBinary(t *testing.T, input Input, d Device) Input {
	unread := *input.Spec
	unread.Reader = nil
	data, err := mustLoad(t, Input{Spec: &unread, Product: Executable, Identity: input.Identity}, d).Encode()
	require.NoError(t, err)
	f, err := binfile.Decode(data)
	require.NoError(t, err)
	f.Reading = nil
	data, err = f.Encode()
	require.NoError(t, err)
	input.Spec.Binaries = []string{string(data)}
	return input
}

func TestOlderBinaryOnADeviceWithNoCompiler(t *testing.T) {
	for source, hasFacts := range map[string]bool{
		scatter: true, "#ifdef __clang_major__\n" + scatter + "\n#endif": true, "#ifdef __NO_SUCH_VENDOR\n}\n#endif\n" + scatter: false,
	} {
		d := openDevice(t)
		input := withOlderBinary(t, readInput(source), d)
		require.NotNil(t, mustLoad(t, input, d).Facts("k"))

		d.HasCompiler = false
		p := mustLoad(t, input, d)
		require.Equal(t, hasFacts, p.Facts("k") != nil)
		b, err := p.BuildFor("k", bounds.ObjectSet{1}, Variant{})
		require.NoError(t, err)
		require.Equal(t, p.Usual().Handle, b.Handle)
		require.Equal(t, []string{whyOlder}, p.Unchecked("k"))
	}
}

// stateful is a source that claims to have a variable at program scope, which few drivers allow.
type stateful struct{ reading.Source }

func (s stateful) Facts() *reading.Facts {
	return &reading.Facts{Kernels: slices.Clone(s.Source.Facts().Kernels), HasState: true}
}

func TestProgramWithStateHasOneBuild(t *testing.T) {
	d, input := openDevice(t), readInput(scatter)
	input.Spec.Reader = func(in reading.Input) (reading.Source, error) {
		source, err := device.Read(in)
		return stateful{source}, err
	}
	p := mustLoad(t, withOlderBinary(t, input, d), d)
	require.Equal(t, FromSource, p.Origin)
	require.ErrorContains(t, p.Binaries[0].Err, "only one build")
	b, err := p.BuildFor("k", bounds.ObjectSet{3}, Variant{})
	require.NoError(t, err)
	require.Same(t, p.Usual(), b)
	require.Equal(t, bounds.ObjectSet{3}, b.Checks.Kernels["k"])
}
