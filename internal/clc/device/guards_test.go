package device_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/clbindgen/clbindgen/internal/clc/clctest"
	"github.com/clbindgen/clbindgen/internal/clc/device"
	"github.com/clbindgen/clbindgen/internal/reading"
)

// factsOfK reads a text as a device does, and returns the facts of its kernel k.
func factsOfK(t *testing.T, text string) *reading.Kernel {
	t.Helper()
	source, err := device.Read(reading.Input{Text: text, Place: func(line int) reading.Place { return reading.Place{File: "k.cl", Line: line} }})
	require.NoError(t, err, text)
	k := source.Facts().Kernel("k")
	require.NotNil(t, k, text)
	return k
}

func TestEachDeviceHasItsOwnGuard(t *testing.T) {
	for name, text := range clctest.GuardCases(t, "testdata/guards.txtar") {
		text, _, _ = strings.Cut(text, "-- sync.h --")
		plain := factsOfK(t, text)
		require.NotEmpty(t, plain.Guards, name)
		require.True(t, plain.Guards[0].Idle, name)

		other, got := factsOfK(t, "#define NV\n"+text), "none"
		switch g := other.Guard(plain.Guards[0].Size); {
		case g != nil && g.Idle:
			got = "rounded"
		case g != nil:
			got = "exact"
		case len(other.Guards) > 0:
			got = "another"
		default:
			require.NotEmpty(t, other.NoGuard.Reason, name)
		}
		_, want, _ := strings.Cut(name, ": ")
		assert.Equal(t, want, got, name)
	}
}

func TestEachBoundOfAnIDIsAGuard(t *testing.T) {
	k := factsOfK(t, "kernel void k(global int *a, uint n, ushort4 m) {\nsize_t i = get_global_id(0);\nif (i >= m.z) return;\nif (i < n) a[i] = 1; }")
	var sizes []string
	for _, g := range k.Guards {
		sizes = append(sizes, g.Size)
	}
	require.Equal(t, []string{"u32#1", "u16#2+4 u32#1 min", "u16#2+4"}, sizes)
	require.Equal(t, reading.Place{File: "k.cl", Line: 4}, k.Guards[0].Place)
}

func TestIgnoresSize(t *testing.T) {
	const helpers = `int linked(void); int size(void) { return get_num_groups(1); } int outer(void) { return size(); }
		__attribute__((weak)) int hook(void) { return 0; }`
	for value, want := range map[string]bool{
		"get_local_size(0) + get_group_id(0)": true,
		"get_global_size(0)":                  false,
		"outer()":                             false,
		"linked()":                            false,
		"hook()":                              false,
		"_Generic(1, int: outer())":           false,
	} {
		k := factsOfK(t, helpers+"kernel void k(global int *a) { barrier(0); a[0] = "+value+"; }")
		assert.Equal(t, want, k.IgnoresSize, value)
	}
}
