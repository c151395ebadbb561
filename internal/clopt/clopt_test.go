package clopt_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clopt"
)

func TestParse(t *testing.T) {
	options := []string{"-DA", "-cl-std=CL1.2", "-UB", "-D C=", `-DF(x, ...)="a /* b" == x`, "-w"}
	set, err := clopt.Parse(options)
	require.NoError(t, err)
	require.Equal(t, clopt.Set{
		Preamble: "#undef A\n#define A 1\n#undef B\n#undef C\n#define C \n#undef F\n#define F(x, ...) \"a /* b\" == x\n",
		Lines:    []string{"-DA", "-DA", "-UB", "-D C=", "-D C=", options[4], options[4]},
		Flags:    []string{"-cl-std=CL1.2", "-w"},
	}, set)
}

func TestRefused(t *testing.T) {
	for want, options := range map[string][]string{
		"one line":               {"-DA=1\n#define B", "-DA=1\r", "-DA=\x00", "-DA=\xe9", "-cl-mad-enable\n"},
		"backslash":              {`-DA=1\`, `-DA=1\ `, `-DA=1??/`, `-DA=1 // \`},
		"open":                   {"-DA=/* 1", "-DA=/*/", `-DA="a`, `-DA=it's /*`, `-DA="\" 1`, `-DA="??/" " /*`},
		"name":                   {"-D", "-U", "-D=1", "-D1A", "-D(x)"},
		"one option to a string": {"-DA -DB", "-UA=1", "-UA(x)", "-DF(x", "-DF(/*)", "-DA/*", "-w -g", "", "-", "fast", `-cl-a"b`, "@file", "-o/tmp/x"},
		"no files":               {"-I.", "-include", "-Iinclude dir"},
	} {
		for _, option := range options {
			_, err := clopt.Parse([]string{"-w", option})
			require.ErrorContains(t, err, want, option)
		}
	}
}

func TestCheckExtra(t *testing.T) {
	require.NoError(t, clopt.CheckExtra([]string{"-DREAL=double", "-Dfloaty", "-DA=-DEPTH", `-DS=" -DB"`, "-DN=a - DEPTH"}))
	for _, option := range []string{"-Dfloat=double", "-Dint4=long2", "-D__global=local", "-Usizeof", "-D__attribute__(x)="} {
		require.ErrorContains(t, clopt.CheckExtra([]string{option}), "signature", option)
	}
	for _, option := range []string{"-DA=1 -DB=2", "-DA=1 -cl-mad-enable"} {
		require.ErrorContains(t, clopt.CheckExtra([]string{option}), "one option to a string", option)
	}
}

func TestStandardOptions(t *testing.T) {
	require.True(t, clopt.Standard("-cl-no-subgroup-ifp"))
	require.NoError(t, clopt.CheckSpelling("-cl-no-subgroup-ifp"))
	require.False(t, clopt.Standard("-cl-nv-verbose"))
	require.NoError(t, clopt.CheckSpelling("-cl-nv-verbose"))
	require.ErrorContains(t, clopt.CheckSpelling("-cl-mad-enabel"), "did you mean -cl-mad-enable?")
}
