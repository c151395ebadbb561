package programtext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/programtext"
	"github.com/clbindgen/clbindgen/rt/spec"
)

// agreeOn reads a kernel k, whose body follows a head, in every way.
func agreeOn(t *testing.T, head, body string) (*programtext.Agreement, error) {
	text, err := programtext.New(&spec.Program{
		Name:    "k",
		Source:  head + "\nkernel void k(global real *a, int n) {\nint i = get_global_id(0);\n" + body + "\n}",
		Kernels: []spec.Kernel{{Name: "k", Params: []spec.Param{{Kind: spec.Global, Size: 8}, {Size: 4}}}},
	}, nil)
	require.NoError(t, err)
	return text.AgreedFacts(device.Read, programtext.MaxReadings)
}

const (
	long    = "typedef long real;\n"
	guarded = "if (i >= n) return;\na[i] = 1;\n"
)

func conditionsOn(format string, count int) (lines string) {
	for i := range count {
		lines += fmt.Sprintf("#ifdef "+format+"\n#endif\n", i)
	}
	return lines
}

func TestAgreedFacts(t *testing.T) {
	for _, c := range []struct{ name, head, body, want string }{
		{"a pragma", "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n" + long, guarded, "accesses guard idle"},
		{"an error", "#ifndef cl_khr_fp64\n#error no doubles\n#endif\n" + long, guarded, "accesses guard idle"},
		{"a type that Go holds fixed", "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif", guarded, "accesses guard idle"},
		{"a default", "#ifndef STEP\n#define STEP 2\n#endif\n" + long, "if (i < n) a[i * STEP] = 1;", "accesses guard idle"},
		{"many ordinary names", conditionsOn("FEATURE%d", 40) + long, guarded, "accesses guard idle"},
		{"a version as a value", long, "if (i < n) a[i] = __OPENCL_VERSION__;", "accesses guard idle"},
		{"a version as an index", long, guarded + "a[__OPENCL_VERSION__ == 300] = 1;", "guard idle"},
		{"another access", long, guarded + "#ifdef NVIDIA\na[i + 1] = 1;\n#endif", "guard idle"},
		{"two names together", long, guarded + "#if defined(__A) && defined(__B)\nbarrier(CLK_GLOBAL_MEM_FENCE);\n#endif", "not idle"},
		{"another guard", long, "#if __OPENCL_VERSION__ > 200\nif (i >= n - 1) return;\n#else\nif (i >= n) return;\n#endif\na[i] = 1;", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			agreed, err := agreeOn(t, c.head, c.body)
			require.NoError(t, err)
			k := agreed.Facts.Kernel("k")
			require.Equal(t, c.want != "accesses guard idle", agreed.Disputed["k"])
			isIdle := len(k.Guards) > 0 && k.Guards[0].Idle
			if c.want == "not idle" {
				require.False(t, isIdle)
				return
			}
			require.Equal(t, strings.Contains(c.want, "accesses"), k.Accesses != "")
			require.Equal(t, strings.Contains(c.want, "idle"), isIdle)
			require.Equal(t, strings.Contains(c.want, "guard"), k.NoGuard == nil)
		})
	}
}

func TestNoAgreedFacts(t *testing.T) {
	_, err := agreeOn(t, conditionsOn("cl_extension%d", 8)+long, guarded)
	require.NoError(t, err)
	_, err = agreeOn(t, conditionsOn("cl_extension%d", 9)+long, guarded)
	require.ErrorContains(t, err, "too many conditions")
	_, err = agreeOn(t, "#ifdef __VENDOR\n}\n#endif\n"+long, guarded)
	require.ErrorContains(t, err, "cannot be read")
}
