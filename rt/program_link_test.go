package rt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/rt"
)

const callerSource = `int plugin(int x);
kernel void answer(global int *out, int add) { out[0] = plugin(add + 5); }`

func newObject(t testing.TB, name, source string, headers map[string]string, options ...string) *rt.Object {
	t.Helper()
	o, err := rt.NewObject(name, source, headers, options...)
	require.NoError(t, err)
	closeLater(t, o)
	return o
}

func scaler(t testing.TB, factor string) *rt.Object {
	return newObject(t, "scale.cl", "\uFEFF#include \"sub/factor.h\"\r\nint plugin(int x) { return x * FACTOR + OFFSET; }",
		map[string]string{"sub/factor.h": "// The factor.\nenum { FACTOR = " + factor + " };"}, "-DOFFSET=1")
}

func linked(t testing.TB, p *rt.Program, objects ...*rt.Object) *rt.Program {
	t.Helper()
	derived, err := p.Linked(objects...)
	require.NoError(t, err)
	closeLater(t, derived)
	return derived
}

func TestALinkedProgramNeverChanges(t *testing.T) {
	q, p := open(t), embedProgram(t, answerSpec(callerSource))
	require.NoError(t, p.Link(scaler(t, "3")))
	refused(t, p.Link(scaler(t, "4")), rt.ErrArgument, "linked already", "Linked")
	refused(t, p.Link(), rt.ErrArgument, "linked already")

	other := linked(t, p, scaler(t, "4"))
	refused(t, other.Link(scaler(t, "5")), rt.ErrArgument, "never changes")
	out := zeroed[int32](t, q, 1)
	require.NoError(t, p.Kernel("answer").Launch(q.Using(other).Over(1), rt.BufferArg(out), rt.ValueArg(new(int32))))
	require.Equal(t, []int32{21}, download(t, q, out))
	require.EqualValues(t, 16, answer(t, q, p))
}

func TestLink(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q, p := open(t), embedProgram(t, answerSpec(callerSource))
	triple := scaler(t, "3")
	require.NoError(t, p.Link(triple, triple))
	require.NoError(t, triple.Close(), "the program keeps it")
	require.EqualValues(t, 16, answer(t, q, p))
	require.EqualValues(t, 16, answer(t, q, loadBinaries(t, binaryOf(t, q, p))))

	library, err := rt.NewLibrary("maths",
		newObject(t, "outer.cl", "int inner(int x);\nint plugin(int x) { return inner(x) + 1; }", nil),
		newObject(t, "inner.cl", "int inner(int x) { return x * x; }", nil))
	require.NoError(t, err)
	closeLater(t, library)
	require.NoError(t, library.Build(t.Context(), q))
	log := logSteps(t, nil)
	require.EqualValues(t, 26, answer(t, q, linked(t, p, library)))
	require.Equal(t, 1, log.count("built"), "the library was built already")
}

// Mesa gives code with signed arithmetic another version of SPIR-V than code without.
func TestLinkWithAndWithoutSignedArithmetic(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	q := open(t)
	for _, c := range []struct{ argument, result string }{{"add + 5", "x | 2"}, {"add | 5", "x + 2"}} {
		p := embedProgram(t, answerSpec("int plugin(int x);\nkernel void answer(global int *out, int add) { *out = plugin("+c.argument+"); }"))
		plugin := newObject(t, "plugin.cl", "int plugin(int x) { return "+c.result+"; }", nil)
		const types = "typedef int number;"
		require.NoError(t, p.Link(plugin, newObject(t, "a.cl", types, nil), newObject(t, "b.cl", types, nil)))
		require.EqualValues(t, 7, answer(t, q, p))
	}
}

// A device may ignore -cl-denorms-are-zero, but linking must not change what it does.
func TestLinkKeepsTheTreatmentOfDenormals(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", "off")
	const doublesDenormal = "kernel void answer(global int *out, int add) { *out = as_int(as_float(add + 3) * 2.0f); }"
	q := open(t)
	if onPlatform(q, "Portable Computing Language") {
		t.Skip("PoCL forgets the option when it links, and its linker refuses it")
	}
	for _, options := range [][]string{nil, {"-cl-denorms-are-zero"}} {
		alone := embedProgram(t, answerSpec(doublesDenormal, options...))
		linked := embedProgram(t, answerSpec(doublesDenormal, options...))
		require.NoError(t, linked.Link(scaler(t, "3")))
		want := answer(t, q, alone)
		require.Equal(t, want, answer(t, q, linked), "with %q", options)
		require.Equal(t, want, answer(t, q, loadBinaries(t, binaryOf(t, q, linked))), "from a binary with %q", options)
	}
}

func TestLinkedPartsAreInTheCacheKey(t *testing.T) {
	t.Setenv("CLBINDGEN_CACHE", t.TempDir())
	q := open(t)
	for _, c := range []struct {
		factor string
		want   int32
		origin rt.Origin
	}{{"3", 16, rt.OriginSource}, {"4", 21, rt.OriginSource}, {"3", 16, rt.OriginCache}} {
		p := embedProgram(t, answerSpec(callerSource))
		require.NoError(t, p.Link(scaler(t, c.factor)))
		require.Equal(t, c.want, answer(t, q, p))
		require.Equal(t, c.origin, buildInfo(t, q, p).Origin)
	}
}

func TestLinkFaults(t *testing.T) {
	q, p := open(t), embedProgram(t, answerSpec(callerSource))
	fault := func(objects ...*rt.Object) *rt.BuildError {
		return buildError(t, linked(t, p, objects...).Build(t.Context(), q))
	}
	require.ErrorContains(t, fault(scaler(t, "nowhere")), "\nsub/factor.h:2:17: error: use of undeclared identifier 'nowhere'")
	require.ErrorContains(t, fault(newObject(t, "bad.cl", "\nint plugin(int x) { return y; }", nil, "-DZ")), "\nbad.cl:2:28: error: ")
	if !onPlatform(q, "Oclgrind") { // which finds out only when the kernel runs
		require.Equal(t, "answers", fault(newObject(t, "other.cl", "int other(void) { return 1; }", nil)).Program)
	}

	closed := scaler(t, "3")
	require.NoError(t, closed.Close())
	refused(t, p.Link(closed), rt.ErrClosed, "object is closed")
	refused(t, p.Link(scaler(t, "3"), nil), rt.ErrArgument, "object is nil")
	refused(t, embedProgram(t, shipped(false)).Link(scaler(t, "3")), rt.ErrNoBinary, "no source")
	_, err := rt.NewLibrary("empty")
	refused(t, err, rt.ErrArgument, "no object")
	_, err = rt.NewObject("a", "", map[string]string{"../a.h": ""})
	refused(t, err, rt.ErrArgument, "header name")
	_, err = rt.NewObject("a", "i\x00n\x00t\x00", nil)
	refused(t, err, rt.ErrArgument, "UTF-16")
	_, err = rt.NewObject("a", "", nil, "-I/usr/include")
	refused(t, err, rt.ErrArgument, "no files")
}
